/* What the stages of one tick share. Private to this folder. */
#pragma once

#include "model/arm/signals.h"
#include "model/arm/state.h"

/* A stop is planned with this share of the acceleration limits; the path's bends get the rest. */
#define PLANNED_SHARE 0.8

struct arm_work {
    const struct arm_model *model;
    struct arm_state *state;
    const struct arm_inputs *inputs;
    struct arm_outputs *outputs;
    uint64_t warnings;
    double dt, rate;
    bool settles; /* see arm_motion */
    bool senses;  /* otherwise sensedWrench says nothing of the force */

    /* The model's, or on their way there. */
    double glide_remaining;
    const struct arm_gains *gains;
    const struct arm_ceilings *ceilings;
    const struct arm_agility *agility;
    struct transform tool;

    int count;         /* of velocities: the joints, or the six directions */
    struct screw free; /* 1 or 0 for each direction of the frame */

    unsigned pressed;            /* a bit for each direction that a force target leads */
    struct screw yielding;       /* `free` without those */
    struct screw pressing_twist; /* in the frame's axes */
    bool slows;
    struct screw slow_limits[2]; /* the speeds toward rising and falling values */
};

/* What the virtual mass would do if nothing held it back. Twists are in base axes. */
struct arm_wish {
    struct screw twist;
    struct screw goal;            /* where that is heading; only with a jerk limit */
    struct screw mass_twist, jog; /* its two parts, before the speed limit */
    struct screw inertia;         /* what resists a change in this tick, in the frame's axes */
    double drag;                  /* the translation's, in N s/m; above 0 */
};

static inline struct screw to_frame(const struct arm_motion *motion, struct screw in_base)
{
    return motion->locks.in_tool_frame ? screw_unrotate(&motion->kinematics.tip.rotation, in_base)
                                       : in_base;
}

static inline struct screw from_frame(const struct arm_motion *motion, struct screw in_frame)
{
    return motion->locks.in_tool_frame ? screw_rotate(&motion->kinematics.tip.rotation, in_frame)
                                       : in_frame;
}

/* In base axes, with nothing left in the locked directions. */
static inline struct screw free_part(const struct arm_work *work, struct screw in_base)
{
    const struct arm_motion *motion = &work->state->motion;
    return motion->locks.locked
               ? from_frame(motion, screw_times(work->free, to_frame(motion, in_base)))
               : in_base;
}

static inline bool limits_jerk(const struct arm_agility *agility)
{
    return lesser(agility->jerk[LINEAR], agility->jerk[ANGULAR]) < INFINITY;
}

static inline bool limits_tool_acceleration(const struct arm_agility *agility)
{
    return lesser(agility->acceleration[LINEAR], agility->acceleration[ANGULAR]) < INFINITY;
}

/* Only a start is deep inside the stand-off, and may be led out on either side. In m. */
static inline bool heeds_stand_off(double stand_off, double dexterity)
{
    return stand_off != 0 && dexterity >= lesser(0.01, stand_off / 3);
}

/* The twist that a tick's step amounts to. */
static inline struct screw twist_between(const struct arm_work *work, const struct transform *from,
                                         const struct transform *to)
{
    return screw_scale(work->rate, screw_of(vec3_sub(to->origin, from->origin),
                                            rotation_small_step(&from->rotation, &to->rotation)));
}

/* The greatest share up to 1 that keeps |start + share·change| within a length, or least. */
static inline double vec3_share_of_change(struct vec3 start, struct vec3 change, double length)
{
    struct vec3 end = vec3_add(start, change);
    double square = vec3_dot(change, change), along = vec3_dot(start, change);
    if (vec3_dot(end, end) <= length * length || square == 0)
        return 1;
    double room = along * along + square * (length * length - vec3_dot(start, start));
    return clamp((sqrt(greater(room, 0)) - along) / square, 0, 1);
}

static inline bool is_at_rest(const struct arm_motion *motion)
{
    for (int i = 0; i < MAX_JOINTS; i++)
        if (motion->velocity[i] != 0)
            return false;
    return true;
}

/* A pose's quaternion, if it has a length. Any length stands for the unit quaternion. */
static inline bool has_orientation(const struct pose *pose)
{
    return quaternion_dot(pose->orientation, pose->orientation) > 1e-12;
}
