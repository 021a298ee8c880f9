/* A simulated hand and wall, read through a noisy, late force sensor. */
#pragma once

#include <stdint.h>

#include "model/lookup.h"

#define WORLD_MAX_DELAY_TICKS 1023

struct wall_params {
    double position, stiffness, damping;
    int side; /* 0 above, 1 below */
};

struct world_params {
    bool present;
    struct table_params hand;
    double repeat;
    struct wall_params wall;
    double noise, delay;
    int seed;
};

extern const struct param world_rows[];

struct world_model {
    double dt, noise;
    int64_t repeat_ticks, delay_ticks;
    uint64_t seed;
    struct wall_params wall;
    struct lookup hand;
};

/* All zero is the start of the script. */
struct world_state {
    int64_t ticks;
    double past_forces[WORLD_MAX_DELAY_TICKS + 1];
};

void world_prepare(struct world_model *model, const struct world_params *params, double dt);

/*
 * One tick: the force on the machine as sensed, positive toward rising positions.
 * `hand_input` is used if another signal drives the hand's table. Real-time safe.
 */
double world_step(const struct world_model *model, struct world_state *state, double position,
                  double velocity, double hand_input);
