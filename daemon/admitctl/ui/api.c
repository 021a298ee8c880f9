#include "admitctl/ui/api.h"

#include <stdlib.h>
#include <string.h>

#include "admitctl/ui/flights.h"
#include "admitctl/ui/history.h"
#include "admitctl/ui/preview.h"
#include "base/memory.h"

struct api {
    const char *runtime_dir;
    bool read_only;
    struct history *history;
};

static bool relay(const struct api_call *call, const char *command, const char *argument)
{
    return call_daemon(call, command, argument != NULL, &argument, &call->reply->body);
}

static bool relay_for_unit(const struct api_call *call, const char *command)
{
    const char *unit;
    return call_unpack(call, "{ss}", "unit", &unit) && relay(call, command, unit);
}

static bool answer_status(const struct api_call *call)
{
    return relay(call, "status", "json");
}

static bool answer_schema(const struct api_call *call)
{
    return relay(call, "schema", NULL);
}

static bool answer_parameters(const struct api_call *call)
{
    const char *unit = "";
    return call_unpack(call, "{s?s}", "unit", &unit) &&
           relay(call, "parameters", *unit ? unit : NULL);
}

static bool answer_diff(const struct api_call *call)
{
    return relay(call, "diff-yaml", NULL);
}

/* The daemon's `set` takes parameters alone, so no request can write run, a force or a demand. */
static bool answer_set(const struct api_call *call)
{
    struct changes changes;
    return call_changes(call, &changes) &&
           call_daemon(call, "set", changes.word_count, changes.words, &call->reply->body);
}

static bool answer_tare(const struct api_call *call)
{
    return relay_for_unit(call, "tare");
}

static bool answer_reset(const struct api_call *call)
{
    return relay_for_unit(call, "reset");
}

static bool answer_clear(const struct api_call *call)
{
    return relay_for_unit(call, "clear");
}

static const struct route_row {
    const char *name;
    bool (*answer)(const struct api_call *call);
    bool is_change;
} routes[] = {
    {.name = "status", .answer = answer_status},
    {.name = "schema", .answer = answer_schema},
    {.name = "parameters", .answer = answer_parameters},
    {.name = "diff", .answer = answer_diff},
    {.name = "samples", .answer = answer_samples},
    {.name = "values", .answer = answer_values},
    {.name = "preview", .answer = answer_preview},
    {.name = "flights", .answer = answer_flights},
    {.name = "flight", .answer = answer_flight},
    {.name = "set", .answer = answer_set, .is_change = true},
    {.name = "tare", .answer = answer_tare, .is_change = true},
    {.name = "reset", .answer = answer_reset, .is_change = true},
    {.name = "clear", .answer = answer_clear, .is_change = true},
};

static bool dispatch(const struct api *api, const char *name, const struct api_call *call)
{
    if (strcmp(name, "rights") == 0)
        return call_reply_json(call, json_pack("{sb}", "readOnly", api->read_only));
    for (const struct route_row *route = routes; route < routes + COUNT_OF(routes); route++) {
        if (strcmp(route->name, name) != 0)
            continue;
        if (route->is_change && api->read_only)
            return CALL_FAIL(call, API_FORBIDDEN, "'admitctl ui' was started with --read-only");
        return route->answer(call);
    }
    return CALL_FAIL(call, API_UNKNOWN, "there is no such request");
}

struct api_reply api_answer(struct api *api, const char *name, const struct buffer *body)
{
    struct api_reply reply = {.status = API_REFUSED};
    struct error error;
    json_error_t problem;
    json_t *arguments = json_loadb(buffer_text(body), body->size, JSON_REJECT_DUPLICATES, &problem);
    struct api_call call = {api->runtime_dir, api->history, arguments, &reply, &error};
    bool done = json_is_object(arguments)
                    ? dispatch(api, name, &call)
                    : CALL_FAIL(&call, API_MALFORMED, "the request is not a JSON object: %s",
                                arguments ? "it is a list" : problem.text);
    json_decref(arguments);
    if (done) {
        reply.status = API_DONE;
    } else {
        reply.type = NULL;
        buffer_clear(&reply.body);
        buffer_printf(&reply.body, "%s", error.text);
    }
    return reply;
}

struct api *api_open(const char *runtime_dir, bool read_only, struct error *error)
{
    /* Before any thread, as jansson asks. */
    json_object_seed(0);
    struct history *history = history_start(runtime_dir, error);
    if (!history)
        return NULL;
    struct api *api = allocate(1, sizeof *api);
    *api = (struct api){runtime_dir, read_only, history};
    return api;
}

void api_close(struct api *api)
{
    if (api)
        history_stop(api->history);
    free(api);
}
