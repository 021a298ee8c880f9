/*
 * The next tick of an arm with a jerk limit, as the wish would have it. It eases into
 * every limit, but only reserve.h makes sure of them. Private to this folder.
 */
#pragma once

#include "model/arm/follower.h"
#include "model/arm/halt.h"

/* The tick in which each joint keeps its acceleration. Any other within the limit is close to it.
 */
struct coasting {
    struct waypoint at;
    struct screw acceleration; /* the tool's */
};

void coasting_find(const struct arm_work *work, struct coasting *coasting);

/* The tool's, for these accelerations of the joints. */
struct screw coasting_acceleration(const struct arm_work *work, const struct coasting *coasting,
                                   const double *accelerations);

/* Bounds that keep a wish from nearing a wall faster. The braking is left to follower_smooth. */
void follower_bound_gently(struct follower *follower);

/*
 * Moves the joints' accelerations, which must be within the jerk limit, as far as that allows
 * toward those that give the tool the acceleration `aim`.
 */
void follower_smooth(struct follower *follower, const struct coasting *coasting, struct screw aim,
                     double *accelerations);
