/*
 * What makes the jerk limit hold: the arm takes a step only if it has a checked
 * halt from there, and otherwise goes on with the halt that it has. Private to this folder.
 */
#pragma once

#include "model/arm/follower.h"

/* The velocities for the tool's acceleration `aim`. If it `rests`, they are 0 as soon as may be. */
void follower_step_with_reserve(struct follower *follower, struct screw aim, bool rests, double *x);

/* Finds a halt from the last tick, for a jerk limit that is new. False if there is none. */
bool arm_find_reserve(struct arm_work *work);
