/* The daemon's end of the control socket. Clients that dawdle hold up nobody. One thread's. */
#pragma once

#include <ev.h>

#include "transport/control/protocol.h"

/* Answers at once, or returns false to have the request wait for control_socket_next. */
typedef bool control_handler(void *context, const struct control_request *request,
                             struct control_reply *reply);

struct control_socket;

struct control_socket *control_socket_open(struct ev_loop *loop, const char *runtime_dir,
                                           control_handler *handle, void *context,
                                           struct error *error);
void control_socket_close(struct control_socket *server);

/*
 * The bytes of the request that has waited longest, or NULL. One whose caller has given up is
 * dropped. They last until control_socket_finish, which must come before the next call.
 */
const struct buffer *control_socket_next(struct control_socket *server);
/* Answers that request, if there is one. */
void control_socket_finish(struct control_socket *server, const struct control_reply *reply);
