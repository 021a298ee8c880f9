/*
 * Keeps the setpoints near a robot that is slowed or stands while its program plays. Pure.
 * Angles are in rad, and times are the robot's, in seconds.
 */
#pragma once

#include "transport/device/ur/wire.h"

/* Start from {0} whenever the robot is not being sent targets. */
struct leash {
    bool has_target;
    double target[ROBOT_JOINTS];              /* the caller's: the last that was sent */
    bool is_taut;                             /* the setpoints must wait */
    double anchor[ROBOT_JOINTS], anchored_at; /* when the robot last moved, or needed not to */
};

/* For each new state. False if the robot does not follow. */
bool leash_holds(struct leash *leash, const struct ur_state *state, double max_lead,
                 struct error *error);
