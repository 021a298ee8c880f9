#include "rt/trace.h"

#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "base/memory.h"
#include "model/numeric.h"

/* The ring holds about a second of ticks in which a third of the words change. */
#define RING_SECONDS 1.0
#define USUAL_SHARE (1.0 / 3)
#define LARGEST_RING (16 << 20)
/* Below this a velocity is the tail of a decay, not a motion. */
#define LEAST_SPEED 1e-6

#define MASKS_FOR(words) (((words) + 63) / 64)

void trace_init(struct trace *trace, const struct engine_config *config)
{
    trace->tick_words = WORDS_IN(struct trace_clock);
    size_t most = trace->tick_words + MASKS_FOR(trace->tick_words);
    for (int i = 0; i < config->unit_count; i++) {
        const struct signal_table *table = unit_table(config->units[i]);
        size_t inputs = FRAME_HEAD_WORDS + table->input_count;
        trace->tick_words += inputs + table->count;
        most += inputs + MASKS_FOR(inputs) + table->count + MASKS_FOR(table->count);
    }
    trace->previous = allocate(trace->tick_words, sizeof(uint64_t));
    trace->runs = allocate(most - trace->tick_words, sizeof *trace->runs);
    trace->largest_tick = sizeof(struct trace_message) + most * sizeof(uint64_t);
    trace->spare = allocate(1, trace->largest_tick);
    trace->largest_message = snapshot_size_limit(config) + most * sizeof(uint64_t);
    trace->encode = change_encoding_for(vector_variant_fastest());
    trace->generation = 1;
    trace->config = config;

    double ticks = RING_SECONDS / config->period * USUAL_SHARE * (double)(most * sizeof(uint64_t));
    size_t size = (size_t)lesser(ticks + 3.0 * (double)trace->largest_message, LARGEST_RING);
    /* Whole words, so that a message that is written in place is aligned. */
    ring_init(&trace->ring, size - size % sizeof(uint64_t));
}

void trace_free(struct trace *trace)
{
    ring_free(&trace->ring);
    free(trace->previous);
    free(trace->runs);
    free(trace->spare);
}

static void count_bytes(void *total, const void *bytes, size_t size)
{
    (void)bytes;
    *(size_t *)total += size;
}

static void put_bytes(void *ring, const void *bytes, size_t size)
{
    ring_put(ring, bytes, size);
}

static void send_snapshot(struct trace *trace, const struct engine *engine,
                          struct trace_message *message)
{
    size_t size = 0;
    snapshot_copy(engine, count_bytes, &size);
    message->words = (uint32_t)(size / sizeof(uint64_t));
    ring_put(&trace->ring, message, sizeof *message);
    snapshot_copy(engine, put_bytes, &trace->ring);
    ring_commit(&trace->ring);
    memset(trace->previous, 0, trace->tick_words * sizeof(uint64_t));
}

static void list_runs(struct trace *trace, const struct engine *engine,
                      const struct input_frame *frame)
{
    struct word_run *next = word_runs_add(trace->runs, &trace->clock, WORDS_IN(trace->clock));
    for (int i = 0; i < engine->config->unit_count; i++) {
        const struct signal_table *table = unit_table(engine->units[i].config);
        next = word_runs_add(next, &frame->units[i], FRAME_HEAD_WORDS + table->input_count);
        next = word_runs_add(next, engine->units[i].signals, table->count);
    }
    trace->runs_end = next;
}

void trace_before_step(struct trace *trace, const struct engine *engine,
                       const struct input_frame *frame, uint64_t tick, uint64_t generation)
{
    atomic_store_explicit(&trace->generation, generation, memory_order_release);
    if (!atomic_load_explicit(&trace->enabled, memory_order_relaxed)) {
        trace->unbroken = false;
        return;
    }
    if (trace->unbroken && !atomic_load_explicit(&trace->wants_snapshot, memory_order_relaxed))
        return;
    /* Half the ring, so that a recorder that cannot keep up does not cause a snapshot a tick. */
    if (!ring_has_room(&trace->ring, trace->ring.capacity / 2))
        return;
    atomic_store(&trace->wants_snapshot, false);
    send_snapshot(
        trace, engine,
        &(struct trace_message){.is_snapshot = true, .tick = tick, .generation = generation});
    list_runs(trace, engine, frame);
    trace->unbroken = true;
}

/* Fault 7 has its cause on another unit; fault 3, and fault 8 at rest, come with a restart. */
static bool is_worth_a_record(const struct unit *unit)
{
    const struct signal_table *table = unit_table(unit->config);
    int64_t fault = unit->supervisor.fault;
    if (fault == FAULT_SHUTDOWN) {
        bool moves = false;
        for (int slot = 0; slot < table->count; slot++)
            moves |= (table->at[slot].flags & (HAS_RATES | RATE)) &&
                     fabs(unit->signals[slot + !(table->at[slot].flags & RATE)]) > LEAST_SPEED;
        return moves;
    }
    return fault != FAULT_NONE && fault != FAULT_RESTARTED && fault != FAULT_OTHER_UNIT;
}

/* Returns whether any unit is stopping. */
static bool watch_faults(struct trace *trace, const struct engine *engine)
{
    bool stopping = false;
    for (int i = 0; i < engine->config->unit_count; i++) {
        const struct unit *unit = &engine->units[i];
        if (unit->supervisor.fault != trace->faults[i] && !trace->alarm.fault &&
            is_worth_a_record(unit))
            trace->alarm = (struct trace_alarm){(int)unit->supervisor.fault, i};
        trace->faults[i] = unit->supervisor.fault;
        stopping |= unit->supervisor.state == STATE_STOPPING;
    }
    return stopping;
}

void trace_after_step(struct trace *trace, const struct engine *engine,
                      const struct input_frame *frame, uint64_t tick, uint64_t missed)
{
    if (!trace->unbroken && !atomic_load_explicit(&trace->enabled, memory_order_relaxed))
        return;
    bool stopping = watch_faults(trace, engine);
    if (!trace->unbroken)
        return;

    trace->clock =
        (struct trace_clock){tick, missed, frame->elapsed, frame->lateness, frame->shutdown};
    /* In place where it can be: the ring's memory is cold, and comparing hides the wait for it. */
    struct trace_message *in_place = ring_place(&trace->ring, trace->largest_tick);
    struct trace_message *message = in_place ? in_place : trace->spare;
    uint64_t *changes = (uint64_t *)(message + 1);
    uint64_t *end = trace->encode(trace->runs, trace->runs_end, trace->previous, changes);
    *message = (struct trace_message){
        .stopping = stopping,
        .words = (uint32_t)(end - changes),
        .tick = tick,
        .generation = atomic_load_explicit(&trace->generation, memory_order_relaxed),
        .alarm = trace->alarm,
    };
    size_t size = sizeof *message + message->words * sizeof(uint64_t);
    trace->unbroken = ring_has_room(&trace->ring, size);
    if (!trace->unbroken)
        return;
    if (in_place)
        ring_fill(&trace->ring, size);
    else
        ring_put(&trace->ring, message, size);
    ring_commit(&trace->ring);
    trace->alarm = (struct trace_alarm){0};
}
