/* The tool's jerk limit. Private to this folder. */
#pragma once

#include "model/arm/work.h"

/* The greatest acceleration that can be eased off, tick by tick, within a change of speed. */
double arm_jerk_reach(double change, double jerk, double dt);

/*
 * The acceleration to aim at, given the last twist, the one that is wanted and the one that this is
 * heading for. It can be eased off in time to arrive at that goal without passing it.
 */
struct screw arm_jerk_aim(const struct arm_work *work, struct screw last, struct screw wanted,
                          struct screw goal);

/* Easing an acceleration off changes the twist as much as keeping it up for this many seconds. */
double arm_jerk_horizon(const struct arm_work *work, struct screw acceleration);

/* This tick's acceleration: as near to the aim as the limit allows. */
struct screw arm_jerk_toward(const struct arm_work *work, struct screw aim);

/* Whether going over to this acceleration takes all the jerk that there is. */
bool arm_jerk_is_spent(const struct arm_work *work, struct screw acceleration);

/* How much longer the jerk limit makes a stop, in s. */
double arm_jerk_delay(const struct arm_agility *agility, const struct arm_motion *motion);
