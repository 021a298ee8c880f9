/* The force's way from the sensor to the admittance model, and the tare. */
#pragma once

#include "engine/axis/axis.h"

/* In N, after the filters. Once a tick. */
double sense_force(const struct axis_tick *tick);
/* The signal that drives one of the plan's tables, or 0. */
double table_input(const struct axis_tick *tick, int which);
