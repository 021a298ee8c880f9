/* Where an axis's setpoints are put: at a start, and by a reset. */
#pragma once

#include "engine/axis/axis.h"

void axes_place(struct engine *engine, const struct input_frame *frame, unit_mask starting);
/* With guardedStart, moves a setpoint at rest to a reference that can be trusted. */
void axis_take_reference(const struct axis_tick *tick, const struct input_frame *frame);
/* For a tick that has the command. */
void axis_reset(const struct axis_tick *tick, const struct input_frame *frame);
