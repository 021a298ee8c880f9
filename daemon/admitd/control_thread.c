#include "admitd/control_thread.h"

#include <stdlib.h>

#include "admitd/change_thread.h"
#include "admitd/file_watch.h"
#include "admitd/requests.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/thread.h"
#include "transport/control/socket.h"

#define STOP_PATIENCE_SECONDS 15
#define STORE_RETRY_SECONDS 2.0

struct control_thread {
    struct tuning *tuning;
    pthread_t thread;
    struct ev_loop *loop;
    ev_async reload, stop;
    ev_prepare dispatch;
    ev_timer store_retry;
    bool wants_reload, wants_store, wants_stop;
    struct change_thread *changer;
    struct control_socket *socket;
    struct file_watch *watch;
    struct log_limit watch_failures;
};

/* Nobody waits for the outcome but the log. */
static void want_reload(void *context)
{
    struct control_thread *control = context;
    control->wants_reload = true;
}

/* `watch` is itself a parameter that can be tuned. Only between two changes. */
static void follow_watch_setting(struct control_thread *control)
{
    struct error error;
    if (!control->tuning->running->watch) {
        file_watch_stop(control->watch);
        control->watch = NULL;
    } else if (!control->watch) {
        control->watch =
            file_watch_start(control->loop, control->tuning->file, want_reload, control, &error);
        if (!control->watch)
            log_limited(&control->watch_failures, 600, LEVEL_ERROR, "%s", error.text);
    }
}

static bool answer(void *context, const struct control_request *request,
                   struct control_reply *reply)
{
    struct control_thread *control = context;
    if (request_is_change(request))
        return false;
    request_answer(control->tuning, request, reply);
    return true;
}

/* Runs whenever the loop is about to sleep. */
static void begin_next_change(struct ev_loop *loop, ev_prepare *dispatch, int events)
{
    (void)events;
    static const char reload[] = CONTROL_VERSION "\0reload\0";
    struct control_thread *control = dispatch->data;
    const struct buffer *request;
    if (change_thread_is_busy(control->changer))
        return;
    if (control->wants_stop) {
        ev_break(loop, EVBREAK_ALL);
    } else if ((request = control_socket_next(control->socket))) {
        change_thread_begin(control->changer, request->data, request->size);
    } else if (control->wants_reload) {
        control->wants_reload = false;
        change_thread_begin(control->changer, reload, sizeof reload);
    } else if (control->wants_store) {
        control->wants_store = false;
        change_thread_begin(control->changer, NULL, 0);
    }
}

static void follow_tuning(struct control_thread *control)
{
    follow_watch_setting(control);
    control->store_retry.repeat = control->tuning->store.is_behind ? STORE_RETRY_SECONDS : 0;
    ev_timer_again(control->loop, &control->store_retry);
}

static void finish_change(void *context, const struct control_reply *reply)
{
    struct control_thread *control = context;
    follow_tuning(control);
    control_socket_finish(control->socket, reply);
}

static void want_store(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)loop, (void)events;
    struct control_thread *control = timer->data;
    control->wants_store = true;
}

static void on_async(struct ev_loop *loop, ev_async *async, int events)
{
    (void)loop, (void)events;
    struct control_thread *control = async->data;
    if (async == &control->stop)
        control->wants_stop = true;
    else
        want_reload(control);
}

static void *serve(void *argument)
{
    struct control_thread *control = argument;
    ev_run(control->loop, 0);
    /* Here, where a disk that hangs cannot hold up the daemon's end for ever. */
    change_thread_stop(control->changer);
    control->changer = NULL;
    return NULL;
}

static void destroy(struct control_thread *control)
{
    change_thread_stop(control->changer);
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
    ev_prepare_init(&control->dispatch, begin_next_change);
    ev_timer_init(&control->store_retry, want_store, 0, 0);
    control->reload.data = control->stop.data = control;
    control->dispatch.data = control->store_retry.data = control;
    ev_async_start(loop, &control->reload);
    ev_async_start(loop, &control->stop);
    ev_prepare_start(loop, &control->dispatch);
    follow_tuning(control);

    if ((control->changer = change_thread_start(tuning, loop, finish_change, control, error)) &&
        (control->socket = control_socket_open(loop, runtime_dir, answer, control, error)) &&
        thread_start(&control->thread, "control", serve, control, error))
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
