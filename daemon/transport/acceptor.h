/* Accepts connections on one of the daemon's Unix sockets. */
#pragma once

#include <ev.h>

#include "base/error.h"

struct acceptor {
    ev_io listener;
    ev_timer pause;
    char *path;
    /* Takes over a non-blocking descriptor. */
    void (*accepted)(void *owner, int fd);
    void *owner;
};

/* `accepted` and `owner` must be set. */
bool acceptor_open(struct acceptor *acceptor, struct ev_loop *loop, const char *runtime_dir,
                   const char *name, int type, struct error *error);

/* Removes the socket. Does nothing if it was never opened. */
void acceptor_close(struct acceptor *acceptor, struct ev_loop *loop);
