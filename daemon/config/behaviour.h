/* How an admittance tuning behaves, over all that its tables can give. External factors are 1. */
#pragma once

#include "engine/axis/config.h"

struct behaviour {
    struct range mass;    /* as massCoefficient reads */
    struct range inertia; /* the same after massCorrection */
    struct range damping, stiffness;
    struct range time_constant;
    struct range natural_frequency, damping_ratio; /* min above max if there is no spring */
};

struct behaviour behaviour_of(const struct admittance_model *model);

/* Widens every range to take in one more set of coefficients. */
void behaviour_include(struct behaviour *behaviour, double mass, double inertia, double damping,
                       double stiffness);

struct range_text {
    char text[40];
};

/* "4", or "4 to 8". */
struct range_text range_format(struct range range);
