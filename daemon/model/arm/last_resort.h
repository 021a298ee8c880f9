/* What is done when the limits cannot all be met by scaling. Private to this folder. */
#pragma once

#include "model/arm/follower.h"

/*
 * Whatever went before, no joint passes its own position, speed or acceleration limit. Then come
 * the walls and the locks, then the tool's acceleration limits, and last the stand-off.
 */
void follower_enforce_limits(struct follower *follower, double *x);
