#include "transport/control/protocol.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/folders.h"
#include "base/log.h"

#define REPLY_PATIENCE_SECONDS 60

bool control_request_parse(struct control_request *request, const char *bytes, size_t size,
                           struct error *error)
{
    if (size == 0 || bytes[size - 1] != '\0')
        return FAIL(error, "the request is cut short");
    if (strcmp(bytes, CONTROL_VERSION) != 0)
        return FAIL(error, CONTROL_OTHER_RELEASE);
    request->count = 0;
    for (size_t at = sizeof CONTROL_VERSION; at < size; at += strlen(bytes + at) + 1) {
        if (request->count == CONTROL_MAX_WORDS)
            return FAIL(error, "too many arguments; the limit is %d", CONTROL_MAX_WORDS);
        request->words[request->count++] = bytes + at;
    }
    /* Without its closing empty word, this is a client that died in mid-request. */
    if (request->count < 2 || *request->words[--request->count])
        return FAIL(error, "the request is cut short");
    return true;
}

void control_reply_refuse(struct control_reply *reply, const struct error *error)
{
    reply->refused = true;
    line_printf(&reply->messages, "%s", error->text);
}

static void append_word(struct buffer *out, const char *word)
{
    buffer_append(out, word, strlen(word) + 1);
}

void control_reply_encode(const struct control_reply *reply, struct buffer *out)
{
    buffer_printf(out, "%d", reply->refused);
    append_word(out, buffer_text(&reply->data));
    append_word(out, buffer_text(&reply->messages));
}

void control_reply_free(struct control_reply *reply)
{
    buffer_free(&reply->data);
    buffer_free(&reply->messages);
}

static bool converse(int fd, const struct buffer *request, struct buffer *answer)
{
    struct timeval patience = {.tv_sec = REPLY_PATIENCE_SECONDS};
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    for (size_t sent = 0; sent < request->size;) {
        ssize_t size =
            TEMP_FAILURE_RETRY(send(fd, request->data + sent, request->size - sent, MSG_NOSIGNAL));
        if (size < 0)
            return false;
        sent += size;
    }
    shutdown(fd, SHUT_WR);
    for (;;) {
        char block[4096];
        ssize_t size = TEMP_FAILURE_RETRY(recv(fd, block, sizeof block, 0));
        if (size <= 0)
            return size == 0;
        buffer_append(answer, block, size);
    }
}

static bool decode_reply(const struct buffer *answer, struct control_reply *reply)
{
    if (answer->size < 3 || answer->data[answer->size - 1] != '\0')
        return false;
    size_t messages = strlen(answer->data) + 1;
    if (messages == answer->size)
        return false;
    reply->refused = answer->data[0] != '0';
    buffer_printf(&reply->data, "%s", answer->data + 1);
    buffer_printf(&reply->messages, "%s", answer->data + messages);
    return true;
}

bool control_call(const char *runtime_dir, const char *command, int count, char *const *arguments,
                  struct control_reply *reply, struct error *error)
{
    *reply = (struct control_reply){0};
    struct buffer request = {0}, answer = {0};
    append_word(&request, CONTROL_VERSION);
    append_word(&request, command);
    for (int i = 0; i < count; i++)
        append_word(&request, arguments[i]);
    append_word(&request, "");

    int fd = -1;
    if (request.size > CONTROL_MAX_REQUEST)
        error_set(error, "the arguments pass the limit of %zu KiB", CONTROL_MAX_REQUEST / 1024);
    else
        fd = daemon_connect(runtime_dir, CONTROL_SOCKET, SOCK_STREAM, error);
    bool ok = fd >= 0 && ((converse(fd, &request, &answer) && decode_reply(&answer, reply)) ||
                          FAIL(error,
                               "admitd gave no answer, so it is unknown whether '%s' was "
                               "carried out",
                               command));
    if (fd >= 0)
        close(fd);
    buffer_free(&request);
    buffer_free(&answer);
    return ok;
}
