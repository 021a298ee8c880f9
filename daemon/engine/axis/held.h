/* What an axis retains: the kind's functions of the same names. */
#pragma once

#include "engine/axis/axis.h"

/* Stored in the retained-state file. Only add at the end, where 0 must mean "not known". */
struct held_axis {
    double position, anchor, spring_connected;
    double actuator_position;
    double tare;
    double tare_scale, tare_origin; /* what gave the tare's units; a scale of 0 is not known */
    double is_tared, tare_load_input, tare_bias;
};

void axis_hold(const struct unit *unit, double *words);
bool axis_holds_tare(const double *words);
const char *axis_restore_tare(struct unit *unit, const double *words);
const char *axis_restore(struct unit *unit, const double *words);
bool axis_needs_nothing_held(const struct unit_tick *common);
