#include "config/behaviour.h"

#include <stdio.h>

static void include(struct range *range, double value)
{
    *range = (struct range){lesser(range->min, value), greater(range->max, value)};
}

void behaviour_include(struct behaviour *behaviour, double mass, double inertia, double damping,
                       double stiffness)
{
    include(&behaviour->mass, mass);
    include(&behaviour->inertia, inertia);
    include(&behaviour->damping, damping);
    include(&behaviour->stiffness, stiffness);
    include(&behaviour->time_constant, inertia / damping);
    if (stiffness > 0) {
        include(&behaviour->natural_frequency, sqrt(stiffness / inertia));
        include(&behaviour->damping_ratio, damping / (2 * sqrt(stiffness * inertia)));
    }
}

static double extreme(const struct admittance_model *model, enum admittance_table table, bool most)
{
    struct range range;
    lookup_range(&model->tables[table], &range.min, &range.max);
    return most ? range.max : range.min;
}

/* Mass, position and deflection vary independently, so their extremes combine freely. */
static void include_corners(struct behaviour *behaviour, const struct admittance_model *model,
                            double table_damping, double velocity_factor)
{
    for (int corner = 0; corner < 8; corner++) {
        double factor = greater(velocity_factor, VELOCITY_COEFFICIENT_FLOOR) *
                        greater(extreme(model, POSITION_COEFFICIENT_TABLE, corner & 1),
                                POSITION_COEFFICIENT_FLOOR);
        double mass = greater(extreme(model, MASS_TABLE, corner & 2) * factor, MASS_FLOOR);
        behaviour_include(behaviour, mass, (1 - model->gains.mass_correction) * mass,
                          table_damping * factor, extreme(model, STIFFNESS_TABLE, corner & 4));
    }
}

struct behaviour behaviour_of(const struct admittance_model *model)
{
    struct range none = {INFINITY, -INFINITY};
    struct behaviour behaviour = {none, none, none, none, none, none, none};
    const struct lookup *damping = &model->tables[DAMPING_TABLE];
    const struct lookup *factor = &model->tables[VELOCITY_COEFFICIENT_TABLE];

    if (damping->driven || factor->driven) {
        for (int corner = 0; corner < 4; corner++)
            include_corners(&behaviour, model, extreme(model, DAMPING_TABLE, corner & 1),
                            extreme(model, VELOCITY_COEFFICIENT_TABLE, corner & 2));
        return behaviour;
    }
    /* One velocity drives both of these tables, so they are read together, at every breakpoint. */
    for (int i = 0; i < damping->count + factor->count; i++) {
        double x = i < damping->count ? damping->points[i].x : factor->points[i - damping->count].x;
        include_corners(&behaviour, model, lookup_at(damping, x), lookup_at(factor, x));
        include_corners(&behaviour, model, lookup_at(damping, -x), lookup_at(factor, -x));
    }
    return behaviour;
}

struct range_text range_format(struct range range)
{
    struct range_text result;
    if (range.min == range.max)
        snprintf(result.text, sizeof result.text, "%.4g", range.min);
    else
        snprintf(result.text, sizeof result.text, "%.4g to %.4g", range.min, range.max);
    return result;
}
