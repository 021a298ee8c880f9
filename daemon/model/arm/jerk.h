/* The tool's jerk limit. Private to this folder. */
#pragma once

#include "model/arm/work.h"

/*
 * The twist for this tick, given the last one, the one that is wanted and the one that this is
 * heading for. The acceleration eases off in time to arrive at that goal without passing it.
 */
struct screw arm_jerk_limited(const struct arm_work *work, struct screw last, struct screw wanted,
                              struct screw goal);

/* How much longer the jerk limit makes a stop, in s. */
double arm_jerk_delay(const struct arm_agility *agility, const struct arm_motion *motion);
