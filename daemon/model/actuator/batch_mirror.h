/*
 * In one sample an actuator can seldom reach both ends of its travel, or both rate limits. Mirrored
 * so that the ones within reach are the upper ones, it needs no test against the lower ones,
 * whether it is saturated or not. Negation is exact, so the bits stay the same.
 */
#pragma once

#include "model/actuator/batch_vector.h"

/* Shares of a limit that cover the rounding of the most substeps that there can be. */
#define RATE_ROUNDING 1e-6
#define TRAVEL_ROUNDING 1e-9

/*
 * With R the rate limit, P the spring's largest acceleration and h the substep: within a substep
 * the velocity changes by at most `swing` = 2 h (P + damping R), given damping h < 1/2, which 2
 * swing < R implies. Below -swing every stage's velocity is negative, so the damper only brakes and
 * it falls by at most h P. It therefore stays above min(velocity, -2 swing) - P t.
 */
VECTOR_FUNCTION vector_mask stays_off_lower_limits(const struct actuator_lanes *lanes, int at,
                                                   vector position, vector velocity, vector min,
                                                   vector max, int substeps)
{
    vector rate_limit = load(lanes->max_rate, at), step = load(lanes->whole_step, at);
    vector pull = load(lanes->stiffness, at) * load(lanes->max_error, at);
    vector time = step * (double)substeps;
    vector swing = 2 * step * (pull + load(lanes->damping, at) * rate_limit);
    vector first_speed = vector_greater(-velocity, 2 * swing) + RATE_ROUNDING * rate_limit;
    vector reach = time * (first_speed + 0.5 * (time + step) * pull) +
                   TRAVEL_ROUNDING * vector_greater(max, -min);
    return (velocity <= rate_limit) & (first_speed + time * pull < rate_limit) &
           (vector_lesser(position, max) - min > reach);
}

/* Gives the lanes that can do without their lower limits once `flip` has been mirrored. */
VECTOR_FUNCTION vector_mask choose_mirror(const struct actuator_lanes *lanes, int at, int substeps,
                                          vector_mask *flip)
{
    vector x = load(lanes->position, at), v = load(lanes->velocity, at);
    vector min = load(lanes->min, at), max = load(lanes->max, at);
    vector_mask upright = stays_off_lower_limits(lanes, at, x, v, min, max, substeps);
    *flip = ~upright;
    return upright | stays_off_lower_limits(lanes, at, -x, -v, -max, -min, substeps);
}

VECTOR_FUNCTION void replace(double *lanes, int at, vector_mask where, vector value)
{
    ((stored_vector *)lanes)[at] =
        (vector)((where & (vector_mask)value) | (~where & (vector_mask)load(lanes, at)));
}

/* A second call undoes the first. */
VECTOR_FUNCTION void mirror(struct actuator_lanes *lanes, int at, vector_mask flip)
{
    vector min = load(lanes->min, at), max = load(lanes->max, at);
    replace(lanes->position, at, flip, -load(lanes->position, at));
    replace(lanes->velocity, at, flip, -load(lanes->velocity, at));
    replace(lanes->demand, at, flip, -load(lanes->demand, at));
    replace(lanes->min, at, flip, -max);
    replace(lanes->max, at, flip, -min);
}
