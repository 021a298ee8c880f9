#include "admitctl/identify/wall_search.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

#define SPAN_SECONDS 0.01
/* A swing fits almost as well half a cycle later, so the shortest lag this good is taken. */
#define NEARLY_AS_GOOD 0.9

/* Change k is from sample k - span to sample k. */
struct wall_search {
    const double *position;
    int count, span, longest_lag;
    double *force_change; /* 0 where unknown, and past the end */
    bool *moves;          /* whether the position's change is known, and not 0 */
    int *order, known;    /* the samples that have a position, lowest first */
    double *power; /* with the face at each of them, the sum of the depth's changes squared */
};

struct guess {
    struct wall wall;
    double explained; /* of the sum of the force's changes squared */
};

static int compare_positions(const void *a, const void *b, void *positions)
{
    double left = ((double *)positions)[*(const int *)a],
           right = ((double *)positions)[*(const int *)b];
    return (left > right) - (left < right);
}

struct wall_search *wall_search_begin(const struct stretch *stretch)
{
    int count = stretch->count;
    int span = (int)fmin(fmax(round(SPAN_SECONDS / stretch->period), 1), count);
    struct wall_search *search = allocate(1, sizeof *search);
    *search = (struct wall_search){
        .position = stretch->position,
        .count = count,
        .span = span,
        .longest_lag = (int)fmin(LONGEST_DELAY / stretch->period + 1, count / 2.0),
        .force_change = allocate(3 * (size_t)count, sizeof(double)),
        .moves = allocate(2 * (size_t)count, sizeof(bool)),
        .order = allocate(count, sizeof(int)),
        .power = allocate(count, sizeof(double)),
    };
    for (int k = 0, unbroken = 0; k < count; k++) {
        unbroken = isnan(stretch->position[k] + stretch->force[k]) ? 0 : unbroken + 1;
        if (unbroken)
            search->order[search->known++] = k;
        if (unbroken > span) {
            search->force_change[k] = stretch->force[k] - stretch->force[k - span];
            search->moves[k] = stretch->position[k] != stretch->position[k - span];
        }
    }
    qsort_r(search->order, search->known, sizeof(int), compare_positions,
            (void *)stretch->position);
    return search;
}

void wall_search_end(struct wall_search *search)
{
    free(search->force_change);
    free(search->moves);
    free(search->order);
    free(search->power);
    free(search);
}

static int deepest_first(const struct wall_search *search, int side, int rank)
{
    return search->order[side > 0 ? search->known - 1 - rank : rank];
}

/* Draws the face back from the deepest sample. Only the changes that straddle it grow. */
static void sum_powers(struct wall_search *search, int side)
{
    const double *x = search->position;
    long double depths = 0, power = 0;
    double face = x[deepest_first(search, side, 0)];
    for (int rank = 0, straddling = 0; rank < search->known; rank++) {
        int k = deepest_first(search, side, rank);
        double step = side * (face - x[k]);
        face = x[k];
        power += step * (2 * depths + straddling * step);
        depths += straddling * step;
        search->power[rank] = (double)power;
        for (int other = k - search->span; other <= k + search->span; other += 2 * search->span) {
            if (!search->moves[other > k ? other : k])
                continue;
            double deeper = side * (x[other] - face);
            straddling += deeper < 0 ? 1 : -1;
            depths -= fmax(deeper, 0);
        }
    }
}

/* Tries the face at every sample, in one pass. */
static void try_faces(const struct wall_search *search, int side, int lag, struct guess *best)
{
    const double *x = search->position, *change = search->force_change + lag;
    double pull = 0, product = 0, face = x[deepest_first(search, side, 0)];
    for (int rank = 0; rank < search->known; rank++) {
        int k = deepest_first(search, side, rank), later = k + search->span;
        product += pull * side * (face - x[k]);
        face = x[k];
        pull += search->moves[k] * change[k] - search->moves[later] * change[later];
        double power = search->power[rank];
        if (product * product > best->explained * power && power > 1e-24)
            *best = (struct guess){{side, face, product / power, lag}, product * product / power};
    }
}

/* Takes out the force's changes where the wall predicts large ones. */
static void set_aside(struct wall_search *search, const struct wall *wall)
{
    double largest = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (int k = search->span; k < search->count; k++) {
            double change = fabs(wall_depth(wall, search->position[k]) -
                                 wall_depth(wall, search->position[k - search->span]));
            largest = fmax(largest, change);
            if (pass && change > 0.1 * largest)
                search->force_change[k + wall->lag] = 0;
        }
    }
}

bool wall_search_next(struct wall_search *search, struct wall *guess)
{
    int stride = (search->span + 9) / 10, count = search->longest_lag / stride + 1, chosen = 0;
    struct guess *by_lag = allocate(count, sizeof *by_lag);
    double most = 0;
    for (int side = -1; search->known && side <= 1; side += 2) {
        sum_powers(search, side);
        for (int i = 0; i < count; i++) {
            try_faces(search, side, i * stride, &by_lag[i]);
            most = fmax(most, by_lag[i].explained);
        }
    }
    while (by_lag[chosen].explained < NEARLY_AS_GOOD * most)
        chosen++;
    for (int i = chosen; i < count && by_lag[i].explained >= NEARLY_AS_GOOD * most; i++)
        chosen = by_lag[i].explained > by_lag[chosen].explained ? i : chosen;
    *guess = by_lag[chosen].wall;
    free(by_lag);
    set_aside(search, guess);
    return most > 0;
}
