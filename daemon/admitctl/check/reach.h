/* Where an arm's tool point can get within its joints' travel. Found by search, so not a proof. */
#pragma once

#include "model/arm/model.h"

/* In m from the base's origin; infinite with no joints, or with a slide that has no end. */
double arm_reach(const struct arm_model *model);

/* The same along a unit vector. It is negative if the tool cannot get to that side. */
double arm_reach_along(const struct arm_model *model, struct vec3 direction);
