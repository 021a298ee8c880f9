/*
 * A way to come to rest, held in reserve by an arm with a jerk limit. Each joint follows
 * a polynomial through its last three positions, so the whole path is known in advance and can be
 * checked against every limit. Private to this folder.
 */
#pragma once

#include "model/arm/waypoint.h"

/* A halt keeps this far from the walls and the joints' ends, in m or rad. */
#define HALT_MARGIN 5e-5
/* The arm aims to keep this far from them. */
#define AIMED_MARGIN (4 * HALT_MARGIN)
#define HALT_FEWEST_TICKS 8

/* The arm after a tick. The rates are that tick's differences. */
struct halt_start {
    struct waypoint at;
    double velocity[MAX_JOINTS], acceleration[MAX_JOINTS];
    struct screw twist, tool_acceleration;
};

/* The way from the start, and its first three derivatives by time. */
struct halt_point {
    double way[MAX_JOINTS], velocity[MAX_JOINTS], acceleration[MAX_JOINTS], jerk[MAX_JOINTS];
};

/* About the fewest ticks in which a halt takes no more than `share` of each limit. */
int64_t halt_ticks(const struct arm_work *work, const struct arm_agility *agility,
                   const struct halt_start *start, double share);

/* Bends it so that it keeps the locks and slides along near walls. It is not checked yet. */
void halt_plan(const struct arm_work *work, const struct halt_start *start, int64_t ticks,
               struct arm_halt *halt);

/* `u` runs from 0 at the start to 1 at rest. */
void halt_at(const struct arm_work *work, const struct arm_halt *halt, double u,
             struct halt_point *point);

/* The velocities of its next tick; 0 once it is over. */
void halt_next(const struct arm_work *work, const struct arm_halt *halt, double *velocities);
