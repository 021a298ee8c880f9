/* The little of an axis that has to outlive its daemon, so that the next one holds still. */
#pragma once

#include "engine/engine.h"

enum standing {
    STANDING_WAITING,
    STANDING_VALID,
    STANDING_STOPPED, /* valid until an orderly stop */
    STANDING_LOST,    /* it was valid once, but nobody knows where */
};

/* Stored in the retained-state file. Only add at the end, where 0 must mean "not known". */
struct held_axis {
    double standing;
    double position, anchor, spring_connected;
    double actuator_position;
    double tare;
    double tare_scale, tare_origin; /* what gave the tare's units; a scale of 0 is not known */
    double is_tared, tare_load_input, tare_bias;
    double reference_has_moved, is_unchecked; /* the last: fault 3 has not been cleared */
};

/* Real-time safe. */
struct held_axis engine_hold(const struct engine *engine, int axis);

/* What is left of it after an orderly stop. False if that is nothing. */
bool held_axis_stop(const struct axis_config *config, struct held_axis *held);

/*
 * Before the first tick. A valid axis comes back at rest: with fault 3, or idle after an orderly
 * stop. Gives NULL, or says what could not be used, and why.
 */
const char *engine_restore(struct engine *engine, int index, const struct held_axis *held);

/* Before the first tick: the axis may be anywhere, so a run that is held must not start it. */
void engine_lose_position(struct engine *engine, int index);
