/*
 * The next tick of an arm with a jerk limit, as the wish would have it. It eases into
 * every limit, but only reserve.h makes sure of them. Private to this folder.
 */
#pragma once

#include "model/arm/follower.h"

/* Bounds that keep a wish from nearing a wall faster. The braking is left to follower_smooth. */
void follower_bound_gently(struct follower *follower);

/*
 * Moves the joints' accelerations, which must be within the jerk limit, as far as that allows
 * toward those that give the tool the acceleration `aim`.
 */
void follower_smooth(struct follower *follower, struct screw aim, double *accelerations);
