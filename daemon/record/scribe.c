#include "record/scribe.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "config/dump.h"
#include "record/chunk.h"

struct tuning_text {
    uint64_t generation;
    char *text;
};

static struct tuning_text *tunings_of(const struct scribe *scribe, size_t *count)
{
    *count = scribe->tunings.size / sizeof(struct tuning_text);
    return (struct tuning_text *)scribe->tunings.data;
}

static void add_tuning(struct scribe *scribe, const struct config *config, uint64_t generation)
{
    struct buffer dump = {0};
    config_dump(config, &dump);
    struct tuning_text tuning = {generation, duplicate(dump.data)};
    buffer_free(&dump);

    size_t count;
    pthread_mutex_lock(&scribe->lock);
    struct tuning_text *tunings = tunings_of(scribe, &count);
    if (count && tunings[count - 1].generation == generation) {
        free(tunings[count - 1].text);
        tunings[count - 1] = tuning;
    } else {
        buffer_append(&scribe->tunings, &tuning, sizeof tuning);
    }
    pthread_mutex_unlock(&scribe->lock);
}

static void forget_before(struct scribe *scribe, uint64_t generation)
{
    size_t count, old = 0;
    pthread_mutex_lock(&scribe->lock);
    struct tuning_text *tunings = tunings_of(scribe, &count);
    while (old < count && tunings[old].generation < generation)
        free(tunings[old++].text);
    buffer_consume(&scribe->tunings, old * sizeof *tunings);
    pthread_mutex_unlock(&scribe->lock);
}

static void put_tuning(struct scribe *scribe, enum chunk_kind kind)
{
    size_t count;
    pthread_mutex_lock(&scribe->lock);
    const struct tuning_text *tunings = tunings_of(scribe, &count);
    for (size_t i = 0; i < count; i++)
        if (tunings[i].generation == scribe->message.generation)
            chunk_put_text(&scribe->chunks, kind, tunings[i].text);
    pthread_mutex_unlock(&scribe->lock);
}

void scribe_init(struct scribe *scribe, struct trace *trace, const struct config *config)
{
    *scribe = (struct scribe){.trace = trace,
                              .words = allocate(trace->largest_message, 1),
                              .state = allocate(trace->largest_message, 1)};
    pthread_mutex_init(&scribe->lock, NULL);
    add_tuning(scribe, config, atomic_load(&trace->generation));
}

void scribe_free(struct scribe *scribe)
{
    forget_before(scribe, UINT64_MAX);
    pthread_mutex_destroy(&scribe->lock);
    buffer_free(&scribe->tunings);
    buffer_free(&scribe->chunks);
    free(scribe->words);
    free(scribe->state);
}

void scribe_expect(struct scribe *scribe, const struct config *next)
{
    add_tuning(scribe, next, atomic_load(&scribe->trace->generation) + 1);
}

static uint64_t unix_time_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * NS_PER_S + now.tv_nsec;
}

bool scribe_next(struct scribe *scribe)
{
    struct ring *ring = &scribe->trace->ring;
    struct trace_message *message = &scribe->message;
    /* Read first: if the ring then proves empty, no earlier configuration can be in it. */
    uint64_t running = atomic_load(&scribe->trace->generation);
    if (!ring_take(ring, message, sizeof *message)) {
        forget_before(scribe, running);
        return false;
    }
    ring_take(ring, scribe->words, message->words * sizeof *scribe->words);

    buffer_clear(&scribe->chunks);
    if (message->is_snapshot) {
        put_tuning(scribe, CHUNK_CONFIG);
        scribe->state[0] = unix_time_ns();
        chunk_put_words(
            &scribe->chunks, CHUNK_STATE, scribe->state,
            1 + snapshot_encode(scribe->trace->config, scribe->words, scribe->state + 1));
    } else {
        if (message->generation != scribe->generation)
            put_tuning(scribe, CHUNK_RETUNE);
        chunk_put_words(&scribe->chunks, CHUNK_TICK, scribe->words, message->words);
    }
    if (message->generation != scribe->generation)
        forget_before(scribe, message->generation);
    scribe->generation = message->generation;
    return true;
}
