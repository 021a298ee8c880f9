/* The tool's jerk limit. Private to this folder. */
#pragma once

#include "model/arm/work.h"

/*
 * The acceleration to aim at, given the last twist, the one that is wanted and the one that this is
 * heading for. It can be eased off in time to arrive at that goal without passing it.
 */
struct screw arm_jerk_aim(const struct arm_work *work, struct screw last, struct screw wanted,
                          struct screw goal);

/* How much longer the jerk limit makes a stop, in s. */
double arm_jerk_delay(const struct arm_work *work);

/* How far ahead an arm looks at its velocities, in s, given the walls' stop time. */
double arm_jerk_lead_time(const struct arm_work *work, double stop_time);

/* In which a small error of speed can be taken back without a swing, in s. */
double arm_jerk_lock_time(const struct arm_work *work);
