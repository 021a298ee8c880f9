#include "admitctl/ui/call.h"

#include "admitd/schema_json.h"
#include "transport/control/protocol.h"

bool call_unpack(const struct api_call *call, const char *format, ...)
{
    json_error_t problem;
    va_list places;
    va_start(places, format);
    int result = json_vunpack_ex(call->arguments, &problem, 0, format, places);
    va_end(places);
    return result == 0 || CALL_FAIL(call, API_MALFORMED, "the arguments: %s", problem.text);
}

bool call_reply_json(const struct api_call *call, json_t *value)
{
    call->reply->type = "application/json";
    json_append_to(&call->reply->body, value);
    return true;
}

bool call_daemon(const struct api_call *call, const char *command, int count,
                 const char *const *arguments, struct buffer *out)
{
    struct control_reply reply;
    if (!control_call(call->runtime_dir, command, count, (char *const *)arguments, &reply,
                      call->error)) {
        call->reply->status = API_NO_DAEMON;
        return false;
    }
    bool done = !reply.refused || FAIL(call->error, "%s", buffer_text(&reply.messages));
    if (done)
        buffer_printf(out, "%s%s", buffer_text(&reply.data), buffer_text(&reply.messages));
    control_reply_free(&reply);
    return done;
}

bool call_changes(const struct api_call *call, struct changes *changes)
{
    json_t *object = json_object_get(call->arguments, "changes"), *value;
    const char *path;
    changes->word_count = 0;
    if (!json_is_object(object) || json_object_size(object) > MAX_CHANGES)
        return CALL_FAIL(call, API_MALFORMED, "changes: it must map up to %d paths to values",
                         MAX_CHANGES);
    json_object_foreach(object, path, value)
    {
        if (!json_is_string(value))
            return CALL_FAIL(call, API_MALFORMED, "%.200s: the value must be YAML in a text", path);
        changes->words[changes->word_count++] = path;
        changes->words[changes->word_count++] = json_string_value(value);
    }
    return true;
}
