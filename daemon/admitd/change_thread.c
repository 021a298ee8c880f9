#include "admitd/change_thread.h"

#include <errno.h>
#include <semaphore.h>
#include <stdlib.h>

#include "admitd/requests.h"
#include "base/memory.h"
#include "base/thread.h"

struct change_thread {
    struct tuning *tuning;
    pthread_t thread;
    struct ev_loop *loop;
    ev_async wake;
    void (*done)(void *context, const struct control_reply *reply);
    void *context;
    bool is_busy;

    /* The rest is the thread's from `begun` until `has_finished`. */
    sem_t begun;
    _Atomic bool has_finished;
    bool must_end;
    struct buffer request;
    struct control_reply reply;
};

static void carry_out(struct change_thread *changer)
{
    struct control_request request;
    struct error error;
    if (changer->request.size == 0)
        tuning_catch_up(changer->tuning);
    else if (control_request_parse(&request, changer->request.data, changer->request.size, &error))
        request_answer(changer->tuning, &request, &changer->reply);
    else
        control_reply_refuse(&changer->reply, &error);
}

static void *make_changes(void *argument)
{
    struct change_thread *changer = argument;
    while (TEMP_FAILURE_RETRY(sem_wait(&changer->begun)) == 0 && !changer->must_end) {
        carry_out(changer);
        atomic_store(&changer->has_finished, true);
        ev_async_send(changer->loop, &changer->wake);
    }
    tuning_catch_up(changer->tuning);
    return NULL;
}

static void hand_back(struct ev_loop *loop, ev_async *wake, int events)
{
    (void)loop, (void)events;
    struct change_thread *changer = wake->data;
    if (!atomic_exchange(&changer->has_finished, false))
        return;
    struct control_reply reply = changer->reply;
    changer->reply = (struct control_reply){0};
    changer->is_busy = false;
    buffer_free(&changer->request);
    changer->done(changer->context, &reply);
    control_reply_free(&reply);
}

static void destroy(struct change_thread *changer)
{
    ev_async_stop(changer->loop, &changer->wake);
    sem_destroy(&changer->begun);
    free(changer);
}

struct change_thread *change_thread_start(struct tuning *tuning, struct ev_loop *loop,
                                          void (*done)(void *context, const struct control_reply *),
                                          void *context, struct error *error)
{
    struct change_thread *changer = allocate(1, sizeof *changer);
    *changer =
        (struct change_thread){.tuning = tuning, .loop = loop, .done = done, .context = context};
    sem_init(&changer->begun, 0, 0);
    ev_async_init(&changer->wake, hand_back);
    changer->wake.data = changer;
    ev_async_start(loop, &changer->wake);
    if (thread_start(&changer->thread, "change", make_changes, changer, error))
        return changer;
    destroy(changer);
    return NULL;
}

bool change_thread_is_busy(const struct change_thread *changer)
{
    return changer->is_busy;
}

void change_thread_begin(struct change_thread *changer, const char *request, size_t size)
{
    buffer_append(&changer->request, request, size);
    changer->is_busy = true;
    sem_post(&changer->begun);
}

void change_thread_stop(struct change_thread *changer)
{
    if (!changer)
        return;
    changer->must_end = true;
    sem_post(&changer->begun);
    pthread_join(changer->thread, NULL);
    destroy(changer);
}
