/* The tick's tap for the recorder: snapshots, and what each tick changed, through a ring. */
#pragma once

#include "rt/changes.h"
#include "rt/ring.h"

/* The first words of every traced tick. */
struct trace_clock {
    uint64_t tick, missed;
    double elapsed, lateness;
    uint64_t shutdown;
};

/* A fault that is worth a flight record; `fault` is 0 if there is none. */
struct trace_alarm {
    int fault, unit;
};

/* Its words follow it in the ring: an engine's image, or a tick as a recording stores it. */
struct trace_message {
    bool is_snapshot; /* of the state before the tick */
    bool stopping;    /* some unit is */
    uint32_t words;
    uint64_t tick, generation;
    struct trace_alarm alarm;
};

struct trace {
    struct ring ring;
    size_t largest_message;
    const struct engine_config *config; /* as at the start; borrowed */

    /* The recorder's. */
    _Atomic bool enabled, wants_snapshot;
    /* The tick's: no later message is of an earlier configuration than this. */
    _Atomic uint64_t generation;

    /* The tick's own. */
    bool unbroken; /* every tick since the last snapshot has been sent */
    size_t tick_words, largest_tick;
    uint64_t *previous;
    change_encoding *encode;
    struct trace_clock clock;
    struct word_run *runs, *runs_end; /* all that is traced; listed anew with each snapshot */
    struct trace_message *spare;      /* for a tick that cannot be written straight into the ring */
    struct trace_alarm alarm;         /* kept until it has been sent */
    int64_t faults[MAX_UNITS];
};

void trace_init(struct trace *trace, const struct engine_config *config);
void trace_free(struct trace *trace);

/*
 * Around engine_step, with the same engine and frame in every tick. Both are wait-free; ticks that
 * find the ring full are left out.
 */
void trace_before_step(struct trace *trace, const struct engine *engine,
                       const struct input_frame *frame, uint64_t tick, uint64_t generation);
void trace_after_step(struct trace *trace, const struct engine *engine,
                      const struct input_frame *frame, uint64_t tick, uint64_t missed);
