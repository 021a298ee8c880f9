/*
 * With a jerk limit, a joint cannot be stopped from gaining speed in one tick, so it eases into its
 * own limits early. Private to this folder.
 */
#pragma once

#include "model/arm/follower.h"

/* The share, at most 1, that keeps x under the speed limits by the room that easing needs. */
double follower_cruising_share(const struct follower *follower, const double *x);

/*
 * Bends x, which gives the tool the acceleration `eased`, within the tool's jerk and acceleration
 * limits, so that no joint will have to be cut short. Returns the acceleration that it then gives.
 */
struct screw follower_ease_joints(struct follower *follower, struct screw eased, double *x);
