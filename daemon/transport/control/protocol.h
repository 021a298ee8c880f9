/*
 * What admitctl and the daemon say over the control socket: one request and one reply a connection.
 *
 *     request   the version, the command, its arguments and an empty word, each ended by a NUL
 *     reply     '0' or '1' for done or refused, the data, a NUL, the messages, and a last NUL
 *
 * The two programs ship together, so this is not a public interface.
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#define CONTROL_VERSION "1"
#define CONTROL_OTHER_RELEASE                                                                      \
    "this admitctl and the running admitd are of different releases; restart the daemon"
#define CONTROL_MAX_REQUEST ((size_t)256 << 10)
#define CONTROL_MAX_WORDS 2048

struct control_request {
    int count;
    const char *words[CONTROL_MAX_WORDS]; /* the command first; they point into the bytes */
};

struct control_reply {
    bool refused;
    struct buffer data, messages;
};

bool control_request_parse(struct control_request *request, const char *bytes, size_t size,
                           struct error *error);

void control_reply_refuse(struct control_reply *reply, const struct error *error);
void control_reply_encode(const struct control_reply *reply, struct buffer *out);
void control_reply_free(struct control_reply *reply);

/* The client's side: sends the command and its arguments, and waits. False if no reply came. */
bool control_call(const char *runtime_dir, const char *command, int count, char *const *arguments,
                  struct control_reply *reply, struct error *error);
