/* The acceleration limits of the joints and of the tool. Private to this folder. */
#pragma once

#include "model/arm/follower.h"

/* How much of the tool's acceleration limit a step takes, in translation or rotation. */
struct tool_load {
    double share;          /* the greater of the two */
    struct screw gradient; /* of the share, by the twist */
};

struct tool_load follower_tool_load(const struct follower *follower, const double *x);

/* Gives up speed where the path's bends take too much of the acceleration limits. */
void follower_slow_for_bends(struct follower *follower, double *x);

/* Cuts the change short, and keeps its direction. It slows for bends too. */
void follower_limit_accelerations(struct follower *follower, double *x);

/*
 * Braking for several limits at once may still pass the tool's acceleration limit. If so, this
 * takes the excess back and gives true; the walls must then be braked for later than was planned.
 */
bool follower_spare_tool(const struct follower *follower, double *x);
