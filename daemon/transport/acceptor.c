#include "transport/acceptor.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/file.h"
#include "base/folders.h"

#define PAUSE_SECONDS 0.1

static void resume(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)events;
    ev_io_start(loop, &((struct acceptor *)timer->data)->listener);
}

static void accept_one(struct ev_loop *loop, ev_io *listener, int events)
{
    (void)events;
    struct acceptor *acceptor = listener->data;
    int fd = accept4(listener->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd >= 0) {
        acceptor->accepted(acceptor->owner, fd);
    } else if (errno != EAGAIN && errno != EINTR && errno != ECONNABORTED) {
        /* Out of descriptors: the connection stays pending, and the loop would spin on it. */
        ev_io_stop(loop, listener);
        ev_timer_set(&acceptor->pause, PAUSE_SECONDS, 0);
        ev_timer_start(loop, &acceptor->pause);
    }
}

bool acceptor_open(struct acceptor *acceptor, struct ev_loop *loop, const char *runtime_dir,
                   const char *name, int type, struct error *error)
{
    int fd = daemon_listen(runtime_dir, name, type, error);
    if (fd < 0)
        return false;
    acceptor->path = path_join(runtime_dir, name);
    ev_io_init(&acceptor->listener, accept_one, fd, EV_READ);
    ev_init(&acceptor->pause, resume);
    acceptor->listener.data = acceptor->pause.data = acceptor;
    ev_io_start(loop, &acceptor->listener);
    return true;
}

void acceptor_close(struct acceptor *acceptor, struct ev_loop *loop)
{
    if (!acceptor->path)
        return;
    ev_io_stop(loop, &acceptor->listener);
    ev_timer_stop(loop, &acceptor->pause);
    close(acceptor->listener.fd);
    unlink(acceptor->path);
    free(acceptor->path);
    acceptor->path = NULL;
}
