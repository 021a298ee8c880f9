/*
 * Measures the stiffness that one direction is swinging against, and adds the damping that this
 * needs. The caller owns the state, and all but `prepare` is real-time safe. Units are linear; a
 * rotation has rad and N m.
 */
#pragma once

#include <stdint.h>

#include "schema/param.h"

/* It acts below this many times stiffness · T, which is the least damping that is stable. */
#define STABILIZER_ALARM_MARGIN 1.5
/* The most that it multiplies the damping by. */
#define STABILIZER_MOST_FACTOR 100

struct stabilizer_params {
    bool enable;
    double delay;
};

extern const struct param stabilizer_rows[];

struct stabilizer_model {
    bool enable;
    double dt, lag; /* s; the second is T */
    double input_share, output_share, decay_share;
};

/* From one reversal of the velocity to the next. */
struct swing {
    double direction; /* 1, -1, or 0 before the first */
    double age;       /* s */
    double least_force, most_force, least_position, most_position;
    double last_age, last_stiffness; /* of the one before */
    int64_t count;                   /* of those in a row that called for more damping */
    double last_stroke;              /* m */
    int64_t ringing;                 /* how many in a row were like the one before, but smaller */
};

/* Only 8-byte words. All zero is a fresh one that adds nothing. */
struct stabilizer_state {
    double needed, added; /* N s/m, before and after the low-pass */
    double hold_time;     /* s until `needed` starts to decay */
    double stiffness;     /* N/m, that it was last raised for */
    int64_t is_watching;
    double force, position; /* low-passed */
    struct swing swing, tremor;
};

struct stabilizer_input {
    double force, position, velocity; /* N, m, m/s; the force may have either sign */
    double damping;                   /* N s/m, as tuned */
};

/* `filter_lag` is what the caller's own filters add to the stated delay, in s. */
void stabilizer_prepare(struct stabilizer_model *model, const struct stabilizer_params *params,
                        double filter_lag, double dt);

/* One tick in which the force moves the mass. If it is not enabled, what it had added fades. */
void stabilizer_step(const struct stabilizer_model *model, struct stabilizer_state *state,
                     struct stabilizer_input input);

/* Any other tick: it measures nothing, so the position may jump, and what it had added fades. */
void stabilizer_rest(const struct stabilizer_model *model, struct stabilizer_state *state);

/* What to multiply the tuned values by. No limit on the damper's force may cut what is added. */
struct stabilizer_factors {
    double damping, mass;
};

struct stabilizer_factors stabilizer_factors(const struct stabilizer_state *state, double damping);
