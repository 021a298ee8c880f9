#include "admitd/control_thread.h"

#include <stdlib.h>

#include "admitd/file_watch.h"
#include "admitd/requests.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/thread.h"
#include "transport/control/socket.h"

#define STOP_PATIENCE_SECONDS 15

struct control_thread {
    struct tuning *tuning;
    pthread_t thread;
    struct ev_loop *loop;
    ev_async reload, stop;
    struct control_socket *socket;
    struct file_watch *watch;
    struct log_limit watch_failures;
};

static void reload(void *context);

/* `watch` is itself a parameter that can be tuned. */
static void follow_watch_setting(struct control_thread *control)
{
    struct error error;
    if (!control->tuning->running->watch) {
        file_watch_stop(control->watch);
        control->watch = NULL;
    } else if (!control->watch) {
        control->watch =
            file_watch_start(control->loop, control->tuning->file, reload, control, &error);
        if (!control->watch)
            log_limited(&control->watch_failures, 600, LEVEL_ERROR, "%s", error.text);
    }
}

/* Nobody waits for the outcome but the log. */
static void reload(void *context)
{
    struct control_thread *control = context;
    struct buffer changes = {0}, notes = {0};
    struct error error;
    tuning_reload(control->tuning, (struct tuning_report){&changes, &notes}, &error);
    buffer_free(&changes);
    buffer_free(&notes);
    follow_watch_setting(control);
}

static void answer(void *context, const struct control_request *request,
                   struct control_reply *reply)
{
    struct control_thread *control = context;
    request_answer(control->tuning, request, reply);
    follow_watch_setting(control);
}

static void on_async(struct ev_loop *loop, ev_async *async, int events)
{
    (void)events;
    struct control_thread *control = async->data;
    if (async == &control->stop)
        ev_break(loop, EVBREAK_ALL);
    else
        reload(control);
}

static void *run_loop(void *loop)
{
    ev_run(loop, 0);
    return NULL;
}

static void destroy(struct control_thread *control)
{
    file_watch_stop(control->watch);
    control_socket_close(control->socket);
    ev_loop_destroy(control->loop);
    free(control);
}

struct control_thread *control_thread_start(struct tuning *tuning, const char *runtime_dir,
                                            struct error *error)
{
    struct ev_loop *loop = ev_loop_new(EVFLAG_NOSIGMASK | EVFLAG_NOENV);
    if (!loop) {
        error_set(error, "cannot create an event loop: %m");
        return NULL;
    }
    struct control_thread *control = allocate(1, sizeof *control);
    *control = (struct control_thread){.tuning = tuning, .loop = loop};
    ev_async_init(&control->reload, on_async);
    ev_async_init(&control->stop, on_async);
    control->reload.data = control->stop.data = control;
    ev_async_start(loop, &control->reload);
    ev_async_start(loop, &control->stop);
    follow_watch_setting(control);

    control->socket = control_socket_open(loop, runtime_dir, answer, control, error);
    if (control->socket && thread_start(&control->thread, "control", run_loop, loop, error))
        return control;
    destroy(control);
    return NULL;
}

void control_thread_reload(struct control_thread *control)
{
    ev_async_send(control->loop, &control->reload);
}

bool control_thread_stop(struct control_thread *control)
{
    if (!control)
        return true;
    ev_async_send(control->loop, &control->stop);
    if (!thread_join_within(control->thread, STOP_PATIENCE_SECONDS))
        return false;
    destroy(control);
    return true;
}
