/* A simulated hand, grip, wall and load, read through a noisy, late force sensor. */
#pragma once

#include <stdint.h>

#include "model/lookup.h"

#define WORLD_MAX_DELAY_TICKS 1023

struct wall_params {
    double position, stiffness, damping;
    int side; /* 0 above, 1 below */
};

struct grip_params {
    double stiffness, damping;
};

/* Each is read against the seconds since the start, unless another signal drives it. */
enum world_script {
    HAND_SCRIPT,
    WALL_SCRIPT,
    GOAL_SCRIPT,
    FIRMNESS_SCRIPT,
    LOAD_SCRIPT,
    WORLD_SCRIPT_COUNT,
};

struct world_params {
    bool present;
    struct table_params scripts[WORLD_SCRIPT_COUNT];
    struct grip_params grip;
    double repeat;
    struct wall_params wall;
    double noise, delay;
    int seed;
};

extern const struct param world_rows[];

struct world_model {
    double dt, noise, gravity;
    int64_t repeat_ticks, delay_ticks;
    uint64_t seed;
    struct wall_params wall;
    struct grip_params grip;
    struct lookup scripts[WORLD_SCRIPT_COUNT];
};

/* All zero is the start of the script. */
struct world_state {
    int64_t ticks;
    double past_forces[WORLD_MAX_DELAY_TICKS + 1];
};

/* `gravity` is in m/s², toward rising positions. */
void world_prepare(struct world_model *model, const struct world_params *params, double gravity,
                   double dt);

/*
 * One tick: the force on the machine as sensed, positive toward rising positions.
 * `drivers` has the input of each script that another signal drives. Real-time safe.
 */
double world_step(const struct world_model *model, struct world_state *state, double position,
                  double velocity, const double *drivers);
