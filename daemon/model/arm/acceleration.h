/* The acceleration limits of the joints and of the tool. Private to this folder. */
#pragma once

#include "model/arm/follower.h"

/* Cuts the change of the velocities short, and keeps its direction. */
void follower_limit_accelerations(struct follower *follower, double *x);
