/* The actuators' part of the tick. */
#pragma once

#include "engine/axis/axis.h"

void actuator_state_place(struct actuator_state *state, const struct actuator_coefficients *limits,
                          struct actuator_motion motion);
void actuation_place(const struct axis_tick *tick, double position, double velocity);
/* Every started actuator that follows this axis's setpoint goes to it, at rest. */
void actuation_place_followers(const struct axis_tick *leader, const struct input_frame *frame);
void actuation_start(const struct axis_tick *tick, const struct input_frame *frame);
void actuation_stop(const struct axis_tick *tick);
void actuation_step(struct engine *engine, const struct input_frame *frame, struct unit_span span);
void actuation_retune(const struct axis_config *old, const struct axis_config *new,
                      struct actuator_state *state);
