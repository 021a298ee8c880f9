/* Ticks on their way to the page: the chosen signals, whole, and marks at retunes and faults. */
#pragma once

#include "admitctl/ui/call.h"
#include "record/recording.h"

#define MAX_COLUMNS 32

/* Start from {0}. */
struct samples {
    int column_count;
    int columns[MAX_COLUMNS]; /* in the flat array of signals */
    struct buffer rows;       /* of doubles: the tick, then the columns */
};

/* From the argument `signals`, a list of paths. */
bool samples_choose(struct samples *samples, const struct config *config,
                    const struct api_call *call);
void samples_add(struct samples *samples, double tick, const double *signals);

/*
 * The reply is the size of `head` as a double, `head` as JSON padded to whole doubles, and the
 * rows, in this machine's byte order. It gives up `head` and frees the rows. Always true.
 */
bool samples_reply(struct samples *samples, json_t *head, const struct api_call *call);

/* What the last tick was like. Start from {0}. */
struct marker {
    bool has_begun;
    uint32_t hash;
    double faults[MAX_UNITS], presets[MAX_UNITS];
};

/* After each ITEM_TICK: appends {tick, kind, text} for what is new. Only the latest are kept. */
void marker_look(struct marker *marker, const struct recording *recording, json_t *marks);
