/*
 * The stabilizer. Each direction of the frame is watched, and the one that needs most raises the
 * damping of all three in its part, so that a push is not bent. Private to this folder.
 */
#pragma once

#include "model/arm/work.h"

static inline bool arm_is_calming(const struct arm_work *work)
{
    return work->model->stabilizer.enable || work->state->calming.is_active;
}

/* One tick of yielding. `velocity` is the mass's; the tuned mass and damping come back raised. */
void arm_calm(struct arm_work *work, struct screw velocity, struct screw *mass,
              struct screw *damping);

/* A tick in which the arm stands. */
void arm_rest_from_calming(struct arm_work *work);
