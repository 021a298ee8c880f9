/* Seeded pushes, switches and commands for every axis. With no libm, any CPU draws the same. */
#pragma once

#include "engine/axis/signals.h"
#include "engine/frame.h"
#include "support/random.h"

struct random_inputs {
    struct random random;
    struct input_frame frame; /* from frame_init */
    double pushes[MAX_AXES];
};

/* Makes `frame` that of the given tick; they count from 0. */
void random_inputs_advance(struct random_inputs *inputs, int axis_count, int tick);
