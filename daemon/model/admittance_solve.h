/*
 * The implicit step. With w the mean velocity of the tick and theta its weight, it solves
 *
 *     M (w - v) / (theta dt) + damper(w) + spring(x + theta dt w) = F
 *
 * which is exact for a mass and a damper, and stable for any mass, damping and stiffness.
 */
#pragma once

#include "model/admittance_params.h"

/* D(w) = extra + scale * (base + share * table(w)) * coefficient(w). A NULL table is folded in. */
struct damper {
    double extra, scale, base, share;
    const struct lookup *table, *coefficient;
    double limit;
};

/* stiffness * deflection + bias + the push-back from both ends of travel. */
struct spring {
    double stiffness, bias, limit;
    const struct lookup *push_back; /* NULL if there is none */
    struct range travel;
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
struct lookup_sample damper_coefficient(const struct damper *damper, double velocity);

/* Positive near the upper end, since the spring's force is subtracted. */
struct lookup_sample spring_push_back(const struct spring *spring, double position);
