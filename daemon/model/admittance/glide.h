/* How a retuned model gets from its old values to its new ones. For the tick: real-time safe. */
#pragma once

#include "model/admittance/admittance.h"

/* 1 just before a glide's first tick, 0 from its last on. */
static inline double glide_remaining(const struct admittance_glide *glide)
{
    return glide->ticks_left ? (double)glide->ticks_left / (double)glide->ticks : 0;
}

/* The gains for this tick, on the way to the model's. */
struct admittance_gains glide_gains(const struct admittance_glide *glide,
                                    const struct admittance_gains *target);

/* Scaling down and adding on keep a coefficient positive, and its tables live, all the way. */
static inline struct carry carry_between(double old, double new)
{
    return old < new ? (struct carry){1 - old / new, 0} : (struct carry){0, old - new};
}

static inline double carry_apply(struct carry carry, double remaining, double value)
{
    return value * (1 - remaining * carry.shrink) + remaining * carry.extra;
}

/* What is added to the new table's push-back, `table` N here. It never turns that around. */
static inline double glide_push_back(const struct admittance_glide *glide, double table)
{
    double remaining = glide_remaining(glide), withheld = remaining * glide->push_back_withheld;
    return remaining * glide->push_back +
           (withheld - clamp(withheld, lesser(table, 0), greater(table, 0)));
}

static inline void glide_measure_push_back(struct admittance_glide *glide, double old, double new)
{
    glide->push_back = old - new;
    glide->push_back_withheld = clamp(new - old, lesser(new, 0), greater(new, 0));
}

/* The share of accelerationLowPass, on the way to `target`. */
static inline double glide_acceleration_share(const struct admittance_glide *glide, double target)
{
    return target / (1 + target * glide_remaining(glide) * glide->acceleration_lag);
}

static inline double dead_zone_pass(struct dead_zone zone, double force)
{
    if (fabs(force) < zone.width)
        return 0;
    return zone.subtracts ? force - copysign(zone.width, force) : force;
}

/* What gets through of `force`, of which the model's own dead zone lets through `passed`. */
double glide_dead_zone(const struct admittance_glide *glide, double force, double passed);

/* Widens velocity limits, in m/s, by a ramp that starts at the velocity which the retune found. */
struct range glide_velocity_range(struct admittance_glide *glide, struct range limits,
                                  double velocity);
