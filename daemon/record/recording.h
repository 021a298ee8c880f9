/* Reads a recording from a file or the record socket, chunk by chunk, in constant memory. */
#pragma once

#include <stdio.h>

#include "config/config.h"
#include "engine/engine.h"
#include "record/chunk.h"
#include "rt/trace.h"

#define LAYOUT_MAX_NAMES 1024

enum recording_item {
    ITEM_OTHER,
    ITEM_SEGMENT, /* `config` is in force, and recording_restore gives the engine */
    ITEM_RETUNE,  /* `config` takes over from `retired` */
    ITEM_TICK,
    ITEM_END,
    ITEM_CUT, /* the data ends before its end mark */
    ITEM_ERROR,
};

struct recording {
    const char *name;
    char release[32];    /* that made it */
    struct buffer bytes; /* of the last item as stored, or of the preamble */

    struct buffer config_text;
    struct config *config, *retired; /* each lives through one more change */
    int64_t unix_time_ns;            /* at which the segment began */

    /* The last tick. */
    struct trace_clock clock;
    struct input_frame frame;
    double *signals; /* the flat array; one that was not recorded is NaN */

    /* Private. */
    FILE *in;
    uint64_t offset;
    int version, unit_count;
    bool in_segment;
    struct layout_map {
        int count;
        int ours[LAYOUT_MAX_NAMES]; /* where this release has each stored name, or -1 */
    } clock_map;
    struct kind_layout {
        struct layout_map maps[LAYOUT_GROUP_COUNT];
        bool has_signal[MAX_SIGNALS];
    } kinds[MAX_KINDS];
    slot_mask stored_given[MAX_UNITS];
    uint64_t *words;
    size_t word_count, word_capacity;
};

/* Reads the preamble. It takes `in`, even on failure; `name` is borrowed for messages. */
struct recording *recording_open(FILE *in, const char *name, struct error *error);
void recording_close(struct recording *recording);

enum recording_item recording_next(struct recording *recording, struct error *error);

/* Right after ITEM_SEGMENT: a new engine in the state before the next tick, or NULL. */
struct engine *recording_restore(const struct recording *recording, struct error *error);

bool recording_has_signal(const struct recording *recording, struct signal_ref signal);
