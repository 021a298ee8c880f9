/*
 * Looks for a period within one octave, by comparing a signal with its own past. Periods are in
 * samples. A search is part of a canceller's state, and so the tick's. Real-time safe.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* In samples. An octave with a little to spare, so that neighbouring octaves overlap. */
#define SEARCH_SHORTEST 19
#define SEARCH_LONGEST 41

/* Lags on either side of a period that its interpolation needs. */
#define SEARCH_MARGIN 3
#define SEARCH_FIRST_LAG (SEARCH_SHORTEST - SEARCH_MARGIN)
#define SEARCH_LAST_LAG (SEARCH_LONGEST + SEARCH_MARGIN)
#define SEARCH_LAGS (SEARCH_LAST_LAG - SEARCH_FIRST_LAG + 1)

struct period_search {
    int64_t samples;
    double history[SEARCH_LAST_LAG];                /* newest first */
    double sums[SEARCH_LAGS], squares[SEARCH_LAGS]; /* of the change over each lag, this block */
};

/* Returns true when the sample completes a block, which period_search_conclude must then end. */
bool period_search_add(struct period_search *search, double sample);

/*
 * The period of the block, at most `longest`, or 0 if it does not repeat. It is `current` itself
 * if that is about as good as any.
 */
double period_search_conclude(struct period_search *search, double current, double longest);
