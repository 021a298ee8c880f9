#include "model/arm/waypoint.h"

void waypoint_move(const struct arm_work *work, struct waypoint *waypoint, const double *from,
                   const double *way)
{
    struct transform *tip = &waypoint->kinematics.tip;
    if (!work->model->chain.count) {
        struct screw step;
        for (int i = 0; i < 6; i++)
            step.at[i] = from[i] + way[i] - waypoint->position[i];
        struct rotation turn = rotation_from_quaternion(quaternion_from_vector(step.angular));
        *tip = (struct transform){rotation_times(&turn, &tip->rotation),
                                  vec3_add(tip->origin, step.linear)};
    }
    for (int i = 0; i < work->count; i++)
        waypoint->position[i] = from[i] + way[i];
    if (work->model->chain.count)
        chain_kinematics(&work->model->chain, waypoint->position, &work->tool,
                         &waypoint->kinematics);
}

struct screw waypoint_after_tick(const struct arm_work *work, const double *velocities,
                                 struct waypoint *waypoint)
{
    const struct arm_motion *motion = &work->state->motion;
    double way[MAX_JOINTS] = {0};
    for (int i = 0; i < work->count; i++)
        way[i] = velocities[i] * work->dt;
    memcpy(waypoint->position, motion->position, sizeof motion->position);
    waypoint->kinematics = motion->kinematics;
    waypoint_move(work, waypoint, motion->position, way);
    return work->model->chain.count
               ? twist_between(work, &motion->kinematics.tip, &waypoint->kinematics.tip)
               : jacobian_times(motion->kinematics.jacobian, work->count, velocities);
}

struct screw step_in_locks(const struct arm_locks *locks, const struct transform *from,
                           const struct transform *to, double ticks)
{
    struct screw step = screw_of(vec3_sub(to->origin, from->origin),
                                 rotation_small_step(&from->rotation, &to->rotation));
    if (!locks->in_tool_frame)
        return step;
    struct screw early = screw_unrotate(&from->rotation, step);
    struct screw late = screw_unrotate(&to->rotation, step);
    return screw_step(early, (1 - 1 / ticks) / 2, screw_sub(late, early));
}
