/* The admittance models' part of the tick. */
#pragma once

#include "engine/axis/batches.h"

void compliance_step(struct engine *engine, const struct input_frame *frame,
                     struct batches *batches);
/* Whether the setpoint is beyond maxFollowingError. */
bool compliance_lags_too_far(const struct axis_tick *tick);
