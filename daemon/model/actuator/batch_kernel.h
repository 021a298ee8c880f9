/*
 * actuator_advance for vectors of any width, operation for operation. The file of each
 * instruction set defines these, includes this one, and calls advance_lanes:
 *
 *   vector                           a vector of doubles
 *   VECTOR_FUNCTION                  how to declare an inlined function for that instruction set
 *   vector_lesser, vector_greater    as in numeric.h
 *   vector_gate(rate, value, low, high)
 *                                    rate, but zero where value is at or past a bound and rate
 *                                    points out
 *   vector_gate_above(rate, value, high)
 *                                    the same with no lower bound
 *   vector_add_twice(sum, term)      optional
 */
#pragma once

#include "base/macros.h"
#include "model/actuator/batch_mirror.h"

/* A substep is one long chain of dependent operations; this many side by side fill the CPU. */
#define GROUP 4

/* Over fewer substeps, mirroring costs more than it saves. */
#define LEAST_MIRRORED_SUBSTEPS 8

#ifndef vector_add_twice
#define vector_add_twice(sum, term) ((sum) + 2 * (term))
#endif

/* A constant at each call. */
enum limits {
    BOTH_LIMITS,
    UPPER_LIMITS,
    NO_LIMITS,
};

struct vector_motion {
    vector position, velocity;
};

VECTOR_FUNCTION vector vector_clamp(vector value, vector low, vector high)
{
    return vector_lesser(vector_greater(value, low), high);
}

VECTOR_FUNCTION struct vector_motion slope(const struct actuator_lanes *lanes, int at,
                                           struct vector_motion motion, enum limits limits)
{
    vector x = motion.position, v = motion.velocity;
    vector error = load(lanes->demand, at) - x;
    if (limits != NO_LIMITS)
        error = vector_clamp(error, load(lanes->min_error, at), load(lanes->max_error, at));
    vector dv = load(lanes->stiffness, at) * error - load(lanes->damping, at) * v;
    if (limits == NO_LIMITS)
        return (struct vector_motion){v, dv};
    if (limits == UPPER_LIMITS)
        return (struct vector_motion){vector_gate_above(v, x, load(lanes->max, at)),
                                      vector_gate_above(dv, v, load(lanes->max_rate, at))};
    return (struct vector_motion){
        vector_gate(v, x, load(lanes->min, at), load(lanes->max, at)),
        vector_gate(dv, v, load(lanes->min_rate, at), load(lanes->max_rate, at)),
    };
}

VECTOR_FUNCTION struct vector_motion moved(struct vector_motion from, vector step,
                                           struct vector_motion rate)
{
    return (struct vector_motion){from.position + step * rate.position,
                                  from.velocity + step * rate.velocity};
}

VECTOR_FUNCTION struct vector_motion plus_twice(struct vector_motion sum, struct vector_motion rate)
{
    return (struct vector_motion){vector_add_twice(sum.position, rate.position),
                                  vector_add_twice(sum.velocity, rate.velocity)};
}

VECTOR_FUNCTION struct vector_motion limited(const struct actuator_lanes *lanes, int at,
                                             struct vector_motion motion, enum limits limits)
{
    if (limits == NO_LIMITS)
        return motion;
    vector x = vector_lesser(motion.position, load(lanes->max, at));
    vector v = vector_lesser(motion.velocity, load(lanes->max_rate, at));
    if (limits == BOTH_LIMITS) {
        x = vector_greater(x, load(lanes->min, at));
        v = vector_greater(v, load(lanes->min_rate, at));
    }
    return (struct vector_motion){x, (vector)((vector_mask)v & (x == motion.position))};
}

/* `count` is a constant at each call, so the short loops unroll and the arrays are registers. */
VECTOR_FUNCTION void integrate(struct actuator_lanes *lanes, int first, int count, int substeps,
                               enum limits limits)
{
    const vector one = (vector){0} + 1;
    struct vector_motion now[GROUP], rate[GROUP], sum[GROUP];
    UNROLLED
    for (int i = 0; i < count; i++)
        now[i] = (struct vector_motion){load(lanes->position, first + i),
                                        load(lanes->velocity, first + i)};

    for (; substeps > 0; substeps--) {
        /* Hoisted out of the loop, the coefficients would only crowd the registers. */
        __asm__("" : "+r"(lanes));
        UNROLLED
        for (int i = 0; i < count; i++)
            sum[i] = rate[i] = slope(lanes, first + i, now[i], limits);
        UNROLLED
        for (int i = 0; i < count; i++) {
            vector step = load(lanes->half_step, first + i);
            rate[i] = slope(lanes, first + i, moved(now[i], step, rate[i]), limits);
            sum[i] = plus_twice(sum[i], rate[i]);
        }
        UNROLLED
        for (int i = 0; i < count; i++) {
            vector step = load(lanes->half_step, first + i);
            rate[i] = slope(lanes, first + i, moved(now[i], step, rate[i]), limits);
            sum[i] = plus_twice(sum[i], rate[i]);
        }
        UNROLLED
        for (int i = 0; i < count; i++) {
            vector step = load(lanes->whole_step, first + i);
            sum[i] =
                moved(sum[i], one, slope(lanes, first + i, moved(now[i], step, rate[i]), limits));
        }
        UNROLLED
        for (int i = 0; i < count; i++) {
            vector step = load(lanes->sixth_step, first + i);
            now[i] = limited(lanes, first + i, moved(now[i], step, sum[i]), limits);
        }
    }

    UNROLLED
    for (int i = 0; i < count; i++) {
        ((stored_vector *)lanes->position)[first + i] = now[i].position;
        ((stored_vector *)lanes->velocity)[first + i] = now[i].velocity;
    }
}

VECTOR_FUNCTION void advance_group(struct actuator_lanes *lanes, int first, int count, int substeps)
{
    if (!(lanes->near_limits >> first * WIDTH & ((UINT64_C(1) << count * WIDTH) - 1))) {
        integrate(lanes, first, count, substeps, NO_LIMITS);
        return;
    }
    vector_mask flips[GROUP], fits = {0};
    if (substeps >= LEAST_MIRRORED_SUBSTEPS) {
        fits = ~fits;
        for (int i = 0; i < count; i++)
            fits &= choose_mirror(lanes, first + i, substeps, &flips[i]);
    }
    if (!holds_in_all(fits)) {
        integrate(lanes, first, count, substeps, BOTH_LIMITS);
        return;
    }
    for (int i = 0; i < count; i++)
        mirror(lanes, first + i, flips[i]);
    integrate(lanes, first, count, substeps, UPPER_LIMITS);
    for (int i = 0; i < count; i++)
        mirror(lanes, first + i, flips[i]);
}

VECTOR_FUNCTION void advance_lanes(struct actuator_lanes *lanes, int count, int substeps)
{
    int vectors = (count + WIDTH - 1) / WIDTH, first = 0;
    /* Groups of even size: a vector alone takes nearly as long as three. */
    for (int groups = (vectors + GROUP - 1) / GROUP; groups > 0; groups--) {
        int size = (vectors - first) / groups;
        if (size == 1)
            advance_group(lanes, first, 1, substeps);
        else if (size == 2)
            advance_group(lanes, first, 2, substeps);
        else if (size == 3)
            advance_group(lanes, first, 3, substeps);
        else
            advance_group(lanes, first, GROUP, substeps);
        first += size;
    }
}
