#include "model/canceller/search.h"

#include <string.h>

#include "model/numeric.h"

/* Sums start afresh in each block, so that a spike is forgotten however large it was. */
#define BLOCK_SAMPLES 60

/* Mismatches, as shares of the mean over all lags. */
#define REPEATING_MISMATCH 0.3
#define NEGLIGIBLE_MISMATCH 0.003

/* The learner corrects a period that is off by this share. */
#define SAME_PERIOD 0.02

struct dip {
    double period, mismatch;
};

bool period_search_add(struct period_search *search, double sample)
{
    int64_t compared = ++search->samples - SEARCH_LAST_LAG;
    for (int i = 0; compared > 0 && i < SEARCH_LAGS; i++) {
        double change = sample - search->history[SEARCH_FIRST_LAG - 1 + i];
        search->sums[i] += change;
        search->squares[i] += change * change;
    }
    memmove(search->history + 1, search->history, sizeof search->history - sizeof(double));
    search->history[0] = sample;
    return compared > 0 && compared % BLOCK_SAMPLES == 0;
}

/* Stirling's formula through at[-3] to at[3]. A parabola is too coarse to see a weak harmonic. */
static double interpolate(const double *at, double offset)
{
    double even1 = at[1] + at[-1], even2 = at[2] + at[-2], even3 = at[3] + at[-3];
    double odd1 = at[1] - at[-1], odd2 = at[2] - at[-2], odd3 = at[3] - at[-3];
    double second = even1 - 2 * at[0], fourth = even2 - 4 * even1 + 6 * at[0];
    double sixth = even3 - 6 * even2 + 15 * even1 - 20 * at[0];
    double square = offset * offset;
    double low = offset * odd1 + square * second;
    double middle = offset * (odd2 - 2 * odd1) + square / 2 * fourth;
    double high = offset * (odd3 - 4 * odd2 + 5 * odd1) + square / 3 * sixth;
    /* The terms left out matter for a sharp harmonic, and are then near a geometric series. */
    if (fourth < 0)
        high /= 1 + 0.22 * clamp(sixth / fourth, -3, 0);
    return at[0] + (low + (square - 1) / 6 * (middle + (square - 4) / 20 * high)) / 2;
}

/*
 * A doubled period may have more harmonics than a wave holds. If it is the true one after all, the
 * next octave finds it, provided that it is well inside that octave.
 */
static bool is_double(double period, double shorter)
{
    return period > 2 * SEARCH_SHORTEST + 1 && fabs(period - 2 * shorter) < SAME_PERIOD * period;
}

/* Lists the lags at which the block repeats, shortest first, and returns how many. */
static int find_dips(const struct period_search *search, double longest, struct dip *dips)
{
    /* The variance of the change leaves out a force that rises steadily. */
    double mismatches[SEARCH_LAGS], mean = 0;
    for (int i = 0; i < SEARCH_LAGS; i++) {
        mismatches[i] = search->squares[i] - search->sums[i] * search->sums[i] / BLOCK_SAMPLES;
        mean += mismatches[i] / SEARCH_LAGS;
    }
    if (mean <= 1e-9 * search->squares[0]) /* only rounding is left */
        return 0;

    int count = 0;
    for (int lag = SEARCH_SHORTEST; lag <= SEARCH_LONGEST; lag++) {
        const double *at = &mismatches[lag - SEARCH_FIRST_LAG];
        double fall = at[-1] - at[0], rise = at[1] - at[0];
        if (fall <= 0 || rise < 0)
            continue;
        double offset = (fall - rise) / (fall + rise) / 2;
        struct dip dip = {lag + offset, greater(interpolate(at, offset) / mean, 0)};
        if (count > 0 && is_double(dip.period, dips[0].period))
            continue;
        if (dip.mismatch < REPEATING_MISMATCH && dip.period <= longest * (1 + SAME_PERIOD))
            dips[count++] = dip;
    }
    return count;
}

double period_search_conclude(struct period_search *search, double current, double longest)
{
    struct dip dips[SEARCH_LAGS];
    int count = find_dips(search, longest, dips);
    memset(search->sums, 0, sizeof search->sums);
    memset(search->squares, 0, sizeof search->squares);

    double best = REPEATING_MISMATCH, period = 0;
    for (int i = 0; i < count; i++)
        best = lesser(best, dips[i].mismatch);
    for (int i = count - 1; i >= 0; i--) {
        if (dips[i].mismatch > 1.5 * best + NEGLIGIBLE_MISMATCH)
            continue;
        if (fabs(dips[i].period - current) < SAME_PERIOD * current)
            return current;
        period = dips[i].period;
    }
    return period;
}
