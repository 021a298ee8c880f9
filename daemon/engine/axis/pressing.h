/* When forceTarget has an axis, and how it takes the axis over and hands it back. */
#pragma once

#include "engine/axis/axis.h"
#include "model/admittance/job.h"

/* Around the model's step, once the force is known. */
void pressing_prepare_step(const struct axis_tick *tick, struct admittance_tick *step);
void pressing_finish_step(const struct axis_tick *tick, const struct admittance_tick *step);
