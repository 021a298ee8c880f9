/* All that one tick of one admittance model reads and writes. */
#pragma once

#include "model/admittance/admittance.h"

/* Only the scalar step knows these, and the jerk limit. All zero changes nothing. */
struct admittance_contact {
    bool presses;                        /* `velocity` takes the place of the forces and the jog */
    double velocity;                     /* m/s */
    double slow_positive, slow_negative; /* the shares of the velocity limits that are given up */
    double added_damping;                /* N s/m; it comes back as what was really added */
    /* Results. */
    bool moved_by_force;
    double tuned_damping; /* N s/m */
};

/* What the caller sets before each tick, in 8-byte words, and what it gets back. */
struct admittance_tick {
    double force;                           /* N: measuredTorque after conditioning */
    double noise;                           /* N: the canceller's estimate, or 0 */
    int64_t running;                        /* false: finish any stop, then hold */
    int64_t tracks_reference;               /* while disabled */
    int64_t waits_for_retune;               /* it is held, but its spring and damper still act */
    double drivers[ADMITTANCE_TABLE_COUNT]; /* for each table that another signal drives */
    uint64_t warnings;                      /* the result: a bit for each enum warning */
    struct admittance_contact contact;
};

/* The caller owns all five, and no other thread may touch them during a step. */
struct admittance_job {
    const struct admittance_model *model;
    const struct admittance_inputs *inputs; /* already checked */
    struct admittance_tick *tick;
    struct admittance_state *state;
    struct admittance_outputs *outputs; /* must hold the last tick's */
};
