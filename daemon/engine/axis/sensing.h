/* The force's way from the sensor to the admittance model, and the tare. */
#pragma once

#include "engine/axis/axis.h"

/* In N, after the filters. Once a tick. */
double sense_force(const struct axis_tick *tick);
/* The signal that drives one of the plan's tables, or 0. */
double table_input(const struct axis_tick *tick, int which);

/* Times a sensed force, it gives the force toward rising positions. It glides after a retune. */
double force_sign(const struct axis_tick *tick);

/* A force that nobody has written is no reading of 0, which an offset would turn into a push. */
static inline bool force_is_usable(const struct axis_tick *tick)
{
    return !(tick->unit->warnings & WARNING(BAD_FORCE)) &&
           (tick->plan->has_world ||
            inputs_are_given(&tick->common, BIT(SLOT(in.admittance.measured_torque))));
}

bool axis_is_tared(const struct unit *unit);
void axis_drop_tare(struct unit *unit);
