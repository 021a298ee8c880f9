/* One request from the page, as its handler sees it. Handlers run on many threads at once. */
#pragma once

#include <jansson.h>

#include "base/buffer.h"
#include "base/error.h"

enum api_status {
    API_DONE = 200,
    API_MALFORMED = 400,
    API_FORBIDDEN = 403,
    API_UNKNOWN = 404,
    API_REFUSED = 422,
    API_NO_DAEMON = 503,
};

struct api_reply {
    enum api_status status;
    const char *type; /* NULL for plain text, which is what every refusal is */
    struct buffer body;
};

struct api_call {
    const char *runtime_dir;
    struct history *history;
    json_t *arguments; /* an object */
    /* A handler that fails sets the error, and the status unless that is API_REFUSED. */
    struct api_reply *reply;
    struct error *error;
};

/* Reads the arguments, by a format of json_unpack's. */
bool call_unpack(const struct api_call *call, const char *format, ...);

/* Gives up the reference. Always true. */
bool call_reply_json(const struct api_call *call, json_t *value);

/* Appends the data of the daemon's reply, and then any messages. */
bool call_daemon(const struct api_call *call, const char *command, int count,
                 const char *const *arguments, struct buffer *out);

/* For `return CALL_FAIL(call, API_MALFORMED, ...)`. */
#define CALL_FAIL(call, code, ...)                                                                 \
    ((call)->reply->status = (code), FAIL((call)->error, __VA_ARGS__))

#define MAX_CHANGES 500

/* Paths and their values as YAML, in turns. They point into the arguments. */
struct changes {
    int word_count;
    const char *words[2 * MAX_CHANGES];
};

/* From the argument `changes`, an object of texts. */
bool call_changes(const struct api_call *call, struct changes *changes);
