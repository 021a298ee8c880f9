/* How a retuned model gets from its old values to its new ones. */
#pragma once

#include "model/admittance/admittance.h"

/* 1 just before a glide's first tick, 0 from its last on. */
static inline double glide_remaining(const struct admittance_glide *glide)
{
    return glide->ticks_left ? (double)glide->ticks_left / (double)glide->ticks : 0;
}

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

/* Widens velocity limits by a ramp that starts at the velocity which the retune found. */
struct range glide_velocity_range(struct admittance_glide *glide, struct range limits,
                                  double velocity);
