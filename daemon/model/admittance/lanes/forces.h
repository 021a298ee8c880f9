/* The damper and the spring, as functions that the step can be solved for. */
#pragma once

#include "model/admittance/lanes/bank.h"

/*
 * D(w) = extra + scale * filtered(w) * coefficient(w), where filtered(w) is what the damping
 * table's low-pass would give for factor * table(w).
 */
struct damper {
    vector extra, scale, base, share, factor, limit;
};

/* stiffness * deflection + bias + the push-back from both ends of travel. */
struct spring {
    vector stiffness, bias, limit;
};

struct push_back {
    vector value, slope;
    vector upper_piece, lower_piece; /* each is equal for two positions on one straight piece */
};

struct velocity_tables {
    struct sample damping, coefficient;
};

struct step_problem {
    struct bank *bank;
    vector dt, mass, force;
    vector position, velocity, deflection, jog;
    struct damper damper;
    struct spring spring;
    struct velocity_tables tables; /* at `velocity` */
    struct push_back push_back;    /* at `position` */
};

VECTOR_FUNCTION vector filtered_damping(const struct damper *damper, vector table)
{
    return damper->base + damper->share * (damper->factor * table - damper->base);
}

VECTOR_FUNCTION struct velocity_tables read_velocity_tables(struct bank *bank, vector velocity)
{
    struct sample damping = reader_sample(&bank->readers[DAMPING_TABLE], velocity);
    struct sample factor = reader_sample(&bank->readers[VELOCITY_COEFFICIENT_TABLE], velocity);
    return (struct velocity_tables){
        damping,
        {max_of(factor.value, VELOCITY_COEFFICIENT_FLOOR),
         only(factor.value >= VELOCITY_COEFFICIENT_FLOOR, factor.slope)}};
}

/* D and its slope, at the velocity for which the tables were read. */
VECTOR_FUNCTION struct sample damper_coefficient(const struct damper *damper,
                                                 struct velocity_tables tables)
{
    struct sample factor = tables.coefficient;
    vector d = filtered_damping(damper, tables.damping.value);
    vector slope =
        damper->share * damper->factor * tables.damping.slope * factor.value + d * factor.slope;
    return (struct sample){max_of(damper->extra + damper->scale * (d * factor.value), 0),
                           damper->scale * slope};
}

/* Positive near the upper end, since the spring's force is subtracted. */
VECTOR_FUNCTION struct push_back push_back_from_ends(struct bank *bank, vector position)
{
    struct reader *above = &bank->readers[PUSH_BACK_TABLE];
    struct reader *below = &bank->readers[LOWER_PUSH_BACK_TABLE];
    struct sample upper = reader_sample(above, bank->ends.max - position);
    struct sample lower = reader_sample(below, position - bank->ends.min);
    return (struct push_back){upper.value - lower.value, -upper.slope - lower.slope, above->from,
                              below->from};
}

/* As the tick begins, before its limit. */
VECTOR_FUNCTION vector spring_at_start(const struct step_problem *problem)
{
    return problem->spring.stiffness * problem->deflection + problem->spring.bias +
           problem->push_back.value;
}
