/* An arm's state, and one arm during one tick. The tick's alone. */
#pragma once

#include "engine/arm/config.h"
#include "engine/inputs.h"
#include "model/arm/arm.h"

struct arm {
    struct arm_state state;                   /* first, as the unit's `state` */
    struct oscillation_state oscillations[6]; /* for each direction of the frame */
    struct arm_world_state world;             /* last, as it is a home of its own */
};

/* These are for a unit that is known to be an arm. */

static inline const struct arm_config *config_of_arm(const struct unit *unit)
{
    return (const struct arm_config *)unit->config;
}

static inline const struct arm_model *model_of_arm(const struct unit *unit)
{
    return &config_of_arm(unit)->plan.model;
}

static inline struct arm_signals *signals_of_arm(const struct unit *unit)
{
    return (struct arm_signals *)unit->signals;
}
