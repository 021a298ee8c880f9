/*
 * The implicit step. With w the mean velocity of the tick and theta its weight, it solves
 *
 *     M (w - v) / (theta dt) + damper(w) + spring(x + theta dt w) = F
 *
 * which is exact for a mass and a damper, and stable for any mass, damping and stiffness.
 */
#pragma once

#include "base/macros.h"
#include "model/admittance_params.h"

/* D(w) = extra + scale * (base + share * table(w)) * coefficient(w). A NULL table is folded in. */
struct damper {
    double extra, scale, base, share;
    const struct lookup *table, *coefficient;
    double limit;
    struct admittance_bookmarks *marks;
};

/* stiffness * deflection + bias + the push-back from both ends of travel. */
struct spring {
    double stiffness, bias, limit;
    const struct lookup *push_back; /* NULL if there is none */
    struct range travel;
    struct admittance_bookmarks *marks;
};

struct step_problem {
    double dt, mass, force;
    double velocity, deflection;
    /* Where push-back is measured from, and how fast that moves: follow * (w + jog). */
    double position, follow, jog;
    struct damper damper;
    struct spring spring;
};

struct step_solution {
    double mean_velocity, theta;
};

struct step_solution admittance_solve(const struct step_problem *problem);

/* D at a velocity, and its slope. */
ALWAYS_INLINE struct lookup_sample damper_coefficient(const struct damper *damper, double velocity)
{
    struct lookup_sample d = {damper->base, 0, 0};
    if (damper->table) {
        struct lookup_sample table =
            lookup_sample(damper->table, &damper->marks->tables[DAMPING_TABLE], velocity);
        d.value += damper->share * table.value;
        d.slope = damper->share * table.slope;
    }
    if (damper->coefficient) {
        struct lookup_sample factor = lookup_sample(
            damper->coefficient, &damper->marks->tables[VELOCITY_COEFFICIENT_TABLE], velocity);
        if (factor.value < VELOCITY_COEFFICIENT_FLOOR)
            factor = (struct lookup_sample){VELOCITY_COEFFICIENT_FLOOR, 0, 0};
        d.slope = d.slope * factor.value + d.value * factor.slope;
        d.value *= factor.value;
    }
    return (struct lookup_sample){greater(damper->extra + damper->scale * d.value, 0),
                                  damper->scale * d.slope, 0};
}

/* Positive near the upper end, since the spring's force is subtracted. */
ALWAYS_INLINE struct lookup_sample spring_push_back(const struct spring *spring, double position)
{
    struct lookup_sample upper = {0}, lower = {0};
    if (!spring->push_back)
        return upper;
    if (spring->travel.max < INFINITY)
        upper = lookup_sample(spring->push_back, &spring->marks->tables[PUSH_BACK_TABLE],
                              spring->travel.max - position);
    if (spring->travel.min > -INFINITY)
        lower = lookup_sample(spring->push_back, &spring->marks->lower_push_back,
                              position - spring->travel.min);
    return (struct lookup_sample){upper.value - lower.value, -upper.slope - lower.slope,
                                  upper.segment * 2 * MAX_POINTS + lower.segment};
}
