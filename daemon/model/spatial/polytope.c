/* Goldfarb and Idnani's dual method: take up the worst bound, and let go of those that pull. */
#include "model/spatial/polytope.h"

#define TOLERANCE 1e-11
/* A normal with no more than this share of its square left lies in the span of the others. */
#define DEPENDENT 1e-18
#define ROUNDS_PER_COORDINATE 4

/* Bounds are numbered: each coordinate's high one, each one's low one, then the faces. */
#define FIRST_LOW MAX_JOINTS
#define FIRST_FACE (2 * MAX_JOINTS)
#define NONE (-1)

struct active_bound {
    int number;
    double multiplier;
    double normal[MAX_JOINTS];    /* through symmetric_forward */
    double remainder[MAX_JOINTS]; /* the part of it at right angles to the earlier ones */
    double shares[MAX_JOINTS];    /* how much of each earlier remainder was taken off */
    double square;                /* of the remainder */
};

struct search {
    const struct polytope *polytope;
    const struct symmetric *metric;
    double *x;
    int size, count;
    uint64_t taken;
    struct active_bound active[MAX_JOINTS + 1];
};

static double excess_over(const struct search *search, int number)
{
    const struct polytope *polytope = search->polytope;
    if (number < FIRST_LOW)
        return search->x[number] - polytope->high[number];
    if (number < FIRST_FACE)
        return polytope->low[number - FIRST_LOW] - search->x[number - FIRST_LOW];
    const struct face *face = &polytope->faces[number - FIRST_FACE];
    double sum = -face->bound;
    for (int i = 0; i < search->size; i++)
        sum += face->normal[i] * search->x[i];
    return sum;
}

static int worst_bound(const struct search *search)
{
    int worst = NONE;
    double most = TOLERANCE;
    for (int i = 0; i < search->size + search->polytope->face_count; i++) {
        int number = i >= search->size                         ? FIRST_FACE + i - search->size
                     : search->x[i] < search->polytope->low[i] ? FIRST_LOW + i
                                                               : i;
        double excess = excess_over(search, number);
        if (excess > most && !(search->taken >> number & 1)) {
            most = excess;
            worst = number;
        }
    }
    return worst;
}

static void find_remainder(struct search *search, int index)
{
    struct active_bound *bound = &search->active[index];
    memcpy(bound->remainder, bound->normal, sizeof bound->normal);
    for (int k = 0; k < index; k++) {
        const struct active_bound *earlier = &search->active[k];
        double share = bound->shares[k] =
            symmetric_inner(search->metric, bound->remainder, earlier->remainder) / earlier->square;
        for (int i = 0; i < search->size; i++)
            bound->remainder[i] -= share * earlier->remainder[i];
    }
    bound->square = symmetric_inner(search->metric, bound->remainder, bound->remainder);
}

/* The candidate waits behind the active bounds. */
static void propose(struct search *search, int number)
{
    struct active_bound *bound = &search->active[search->count];
    bound->number = number;
    bound->multiplier = 0;
    memset(bound->normal, 0, sizeof bound->normal);
    if (number >= FIRST_FACE)
        memcpy(bound->normal, search->polytope->faces[number - FIRST_FACE].normal,
               (size_t)search->size * sizeof(double));
    else
        bound->normal[number % MAX_JOINTS] = number < FIRST_LOW ? 1 : -1;
    symmetric_forward(search->metric, bound->normal);
    find_remainder(search, search->count);
}

static void release(struct search *search, int index)
{
    search->taken &= ~(UINT64_C(1) << search->active[index].number);
    for (int k = index; k < search->count; k++) {
        search->active[k] = search->active[k + 1];
        find_remainder(search, k);
    }
    search->count--;
}

enum progress {
    REACHED,
    RELEASED,
    STUCK,
};

/* Moves toward the candidate until it is met, or an active bound's multiplier falls to 0. */
static enum progress advance(struct search *search)
{
    int count = search->count, leaving = NONE;
    struct active_bound *active = search->active, *candidate = &active[count];
    double whole = symmetric_inner(search->metric, candidate->normal, candidate->normal);
    bool moves = count < search->size && candidate->square > DEPENDENT * whole;
    double step = moves ? excess_over(search, candidate->number) / candidate->square : INFINITY;

    double relief[MAX_JOINTS];
    for (int k = count - 1; k >= 0; k--) {
        relief[k] = candidate->shares[k];
        for (int later = k + 1; later < count; later++)
            relief[k] -= active[later].shares[k] * relief[later];
        if (relief[k] > 0 && active[k].multiplier < step * relief[k]) {
            step = active[k].multiplier / relief[k];
            leaving = k;
        }
    }
    if (!(step < INFINITY))
        return STUCK;

    for (int k = 0; k < count; k++)
        active[k].multiplier -= step * relief[k];
    candidate->multiplier += step;
    if (moves) {
        double direction[MAX_JOINTS];
        memcpy(direction, candidate->remainder, sizeof direction);
        symmetric_backward(search->metric, direction);
        for (int i = 0; i < search->size; i++)
            search->x[i] -= step * direction[i];
    }
    if (leaving != NONE) {
        release(search, leaving);
        return RELEASED;
    }
    search->taken |= UINT64_C(1) << candidate->number;
    search->count++;
    return REACHED;
}

bool polytope_project(const struct polytope *polytope, const struct symmetric *metric, double *x,
                      struct contacts *contacts)
{
    struct search search; /* too large to clear in every tick */
    search.polytope = polytope;
    search.metric = metric;
    search.x = x;
    search.size = metric->size;
    search.count = 0;
    search.taken = 0;

    enum progress progress = REACHED;
    for (int round = 0; progress != STUCK && round < ROUNDS_PER_COORDINATE * search.size + 4;
         round++) {
        if (progress == REACHED) {
            int worst = worst_bound(&search);
            if (worst == NONE) {
                contacts->coordinates =
                    (search.taken | search.taken >> FIRST_LOW) & ((1U << MAX_JOINTS) - 1);
                contacts->faces = (unsigned)(search.taken >> FIRST_FACE);
                return true;
            }
            propose(&search, worst);
        }
        progress = advance(&search);
    }
    *contacts = (struct contacts){0};
    return false;
}
