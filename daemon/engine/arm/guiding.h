/* The arms' part of the tick: the kind's functions of the same names. */
#pragma once

#include "engine/arm/arm.h"

void arms_place(struct engine *engine, const struct input_frame *frame, unit_mask starting);
void arms_step(struct engine *engine, const struct input_frame *frame, struct unit_span span);
bool arm_reference_is_usable(const struct unit_tick *tick);
bool arm_cause_remains(const struct unit_tick *tick);

/* Puts the setpoint and its outputs at rest there. False if it is no position. */
bool arm_unit_place(struct unit *unit, const double *position);
