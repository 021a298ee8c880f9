#include "record/recorder.h"

#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/log.h"
#include "base/memory.h"
#include "base/thread.h"
#include "record/audience.h"
#include "record/flight.h"

/* The tick wakes nobody, so its ring is polled. */
#define BUSY_INTERVAL_MS 20
#define IDLE_INTERVAL_MS 500
/* Readers get their turn even while the ring never runs dry. */
#define MESSAGES_A_TURN 256

struct recorder {
    pthread_t thread;
    int stop_fd;
    struct scribe scribe;
    struct audience audience;
    struct flight *flight; /* NULL if it is off */
    uint64_t last_tick;
    struct log_limit gaps;
};

static void note_gap(struct recorder *recorder, const struct trace_message *message)
{
    if (message->is_snapshot)
        return;
    if (recorder->flight && message->tick != recorder->last_tick + 1)
        log_limited(&recorder->gaps, 60, LEVEL_WARNING,
                    "the recorder fell behind, and records will lack %ju ticks",
                    (uintmax_t)(message->tick - recorder->last_tick - 1));
    recorder->last_tick = message->tick;
}

/* Returns whether more is waiting. */
static bool drain(struct recorder *recorder)
{
    struct scribe *scribe = &recorder->scribe;
    for (int i = 0; i < MESSAGES_A_TURN; i++) {
        if (!scribe_next(scribe))
            return false;
        note_gap(recorder, &scribe->message);
        audience_take(&recorder->audience, scribe);
        if (recorder->flight && flight_take(recorder->flight, scribe))
            atomic_store(&scribe->trace->wants_snapshot, true);
    }
    return true;
}

static void *record_until_stopped(void *argument)
{
    struct recorder *recorder = argument;
    struct trace *trace = recorder->scribe.trace;
    struct pollfd watched[1 + AUDIENCE_POLL_COUNT] = {{recorder->stop_fd, POLLIN, 0}};
    while (!watched[0].revents) {
        bool more = drain(recorder);
        if (audience_serve(&recorder->audience) && !more)
            atomic_store(&trace->wants_snapshot, true);
        bool busy = recorder->flight || recorder->audience.count;
        atomic_store(&trace->enabled, busy);
        int interval = busy ? BUSY_INTERVAL_MS : IDLE_INTERVAL_MS;
        poll(watched, 1 + audience_watch(&recorder->audience, watched + 1), more ? 0 : interval);
    }
    while (drain(recorder))
        continue;
    return NULL;
}

static void close_outputs(struct recorder *recorder)
{
    audience_close(&recorder->audience);
    flight_destroy(recorder->flight);
}

void recorder_destroy(struct recorder *recorder)
{
    if (!recorder)
        return;
    scribe_free(&recorder->scribe);
    if (recorder->stop_fd >= 0)
        close(recorder->stop_fd);
    free(recorder);
}

struct recorder *recorder_start(struct trace *trace, const struct config *config,
                                const char *runtime_dir, const char *state_dir, struct error *error)
{
    struct recorder *recorder = allocate(1, sizeof *recorder);
    scribe_init(&recorder->scribe, trace, config);
    recorder->flight = flight_create(config, state_dir);
    atomic_store(&trace->enabled, recorder->flight != NULL);
    recorder->stop_fd = eventfd(0, EFD_CLOEXEC);
    if (audience_open(&recorder->audience, runtime_dir, &config->engine, trace->ring.capacity,
                      error) &&
        (recorder->stop_fd >= 0 || FAIL(error, "cannot create an eventfd for the recorder")) &&
        thread_start(&recorder->thread, "recorder", record_until_stopped, recorder, error))
        return recorder;
    close_outputs(recorder);
    recorder_destroy(recorder);
    return NULL;
}

void recorder_expect(struct recorder *recorder, const struct config *next)
{
    scribe_expect(&recorder->scribe, next);
}

void recorder_stop(struct recorder *recorder)
{
    if (!recorder)
        return;
    eventfd_write(recorder->stop_fd, 1);
    pthread_join(recorder->thread, NULL);
    close_outputs(recorder);
}
