/* The virtual mass, spring and damper at the tool point. Private to this folder. */
#pragma once

#include "model/arm/work.h"

/* One step from the twist that the last tick achieved, so that nothing winds up. */
void arm_wish_to_yield(struct arm_work *work, const struct arm_conditions *conditions,
                       struct arm_wish *wish);

/* Replaces the wish's twist by the next one of the stop under way. */
void arm_wish_to_stop(const struct arm_work *work, struct arm_wish *wish);

/* After the move: how much of the achieved twist is the jog's, and so is no momentum. */
struct screw arm_jog_achieved(const struct arm_motion *motion, const struct arm_wish *wish);
