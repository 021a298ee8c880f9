/* Turns the tick's trace into the chunks of a recording. */
#pragma once

#include <pthread.h>

#include "config/config.h"
#include "rt/trace.h"

struct scribe {
    struct trace *trace;
    uint64_t *words, *state;
    uint64_t generation; /* of the last message */

    pthread_mutex_t lock;
    struct buffer tunings; /* of struct tuning_text, oldest first */

    /* The last message, and its chunks: the start of a segment, or a tick and any retune. */
    struct trace_message message;
    struct buffer chunks;
};

/* Before the first tick, which runs `config`. */
void scribe_init(struct scribe *scribe, struct trace *trace, const struct config *config);
void scribe_free(struct scribe *scribe);

/*
 * The control thread's, before each retune: the configuration may be freed by the time its ticks
 * are written down. If the tick refuses it, the next one takes its place.
 */
void scribe_expect(struct scribe *scribe, const struct config *next);

/* Takes one message. False if there is none. */
bool scribe_next(struct scribe *scribe);
