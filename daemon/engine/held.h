/* The little of an axis that has to outlive a crash, so that the next daemon holds still. */
#pragma once

#include "engine/engine.h"

/* Stored in the retained-state file: a change needs a new version of that file. */
struct held_axis {
    double valid;
    double position, anchor, spring_connected;
    double actuator_position;
    double tare;
};

/* Real-time safe. */
struct held_axis engine_hold(const struct engine *engine, int axis);

/* Whether the configuration can hold these values without moving. */
bool held_axis_fits(const struct axis_config *config, const struct held_axis *held);

/* Before the first tick: a valid axis comes back at rest, with fault 3. */
void engine_restore(struct engine *engine, int index, const struct held_axis *held);
