/* Places where the arm may come to be. Private to this folder. */
#pragma once

#include "model/arm/work.h"

/* With no URDF, the joints are the six directions, and count from the pose. */
struct waypoint {
    double position[MAX_JOINTS];
    struct kinematics kinematics;
};

/* Goes on to the joints' positions `from` + `way`. */
void waypoint_move(const struct arm_work *work, struct waypoint *waypoint, const double *from,
                   const double *way);

/* Where the next tick leads at these velocities. Returns its twist. */
struct screw waypoint_after_tick(const struct arm_work *work, const double *velocities,
                                 struct waypoint *waypoint);

/*
 * A short way of the tool's over some ticks, in the axes of the locks. Those may turn with it, and
 * each tick goes by the axes at its start.
 */
struct screw step_in_locks(const struct arm_locks *locks, const struct transform *from,
                           const struct transform *to, double ticks);
