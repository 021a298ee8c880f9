/* The daemon's end of the control socket. Clients that dawdle hold up nobody. */
#pragma once

#include <ev.h>

#include "transport/control/protocol.h"

typedef void control_handler(void *context, const struct control_request *request,
                             struct control_reply *reply);

struct control_socket;

struct control_socket *control_socket_open(struct ev_loop *loop, const char *runtime_dir,
                                           control_handler *handle, void *context,
                                           struct error *error);
void control_socket_close(struct control_socket *server);
