#include "model/arm/joint_easing.h"

#include "model/arm/jerk.h"

/* Shares of a joint's speed limit: what a wish may ask for, and what the joint eases into. */
#define CRUISING_SHARE 0.96
#define EASED_SHARE 0.98
#define TOOL_CRUISING_SHARE 0.99
/* Shares of the jerk and of a joint's acceleration limit that easing counts on. */
#define JERK_SHARE 0.3
#define ACCELERATION_SHARE 0.9
/* In 1/s², for joints that move fast while the tool hardly does. */
#define QUICKEST_EASING 200
/* The share of the speed at which a bend as tight as the dexterity would take all the jerk. */
#define BEND_SPEED_SHARE 0.5

/* Near enough for a speed limit; the C library's differs between machines. */
static double cube_root(double value)
{
    double root = sqrt(sqrt(value));
    for (int i = 0; i < 4; i++)
        root = sqrt(sqrt(value * root));
    return root;
}

/* A bend of radius r takes a jerk of v³/r², and near a singularity the walls bend that tightly. */
static double bend_speed(const struct follower *follower, int part)
{
    double stand_off = follower->work->gains->stand_off;
    double radius =
        greater(follower->motion->dexterity, stand_off) / (part == LINEAR ? 1 : TURN_LEVER);
    return stand_off > 0
               ? BEND_SPEED_SHARE * cube_root(follower->work->agility->jerk[part] * radius * radius)
               : INFINITY;
}

double follower_cruising_share(const struct follower *follower, const double *x)
{
    const struct arm_ceilings *ceilings = follower->work->ceilings;
    struct screw twist = follower_twist(follower, x);
    double share = 1;
    for (int part = 0; part < SCREW_PARTS; part++) {
        double speed =
            lesser(TOOL_CRUISING_SHARE * ceilings->speed[part], bend_speed(follower, part));
        share = lesser(share, vec3_share_within(twist.part[part], speed));
    }
    for (int i = 0; i < follower->count; i++)
        if (share * fabs(x[i]) > CRUISING_SHARE * ceilings->joint_speed[i])
            share = CRUISING_SHARE * ceilings->joint_speed[i] / fabs(x[i]);
    return share;
}

/* The jerk with which the whole motion can be slowed, as a multiple of its speed, in 1/s². */
static double easing_rate(const struct follower *follower)
{
    double slowness = 1. / QUICKEST_EASING;
    for (int part = 0; part < SCREW_PARTS; part++)
        slowness = greater(slowness, vec3_length(follower->motion->twist.part[part]) /
                                         follower->work->agility->jerk[part]);
    return JERK_SHARE / slowness;
}

/* The most that a joint may move at in this tick, the way that it moved at `last`. */
static double next_speed(const struct arm_work *work, int joint, double last, double rate)
{
    double limit = work->ceilings->joint_speed[joint], room = EASED_SHARE * limit - last;
    double most = ACCELERATION_SHARE * work->agility->joint_acceleration[joint];
    double gain = limit < INFINITY
                      ? copysign(arm_jerk_reach(fabs(room), rate * limit, work->dt), room)
                      : most;
    return last + clamp(gain, -most, most) * work->dt;
}

struct screw follower_ease_joints(struct follower *follower, struct screw eased, double *x)
{
    const struct arm_work *work = follower->work;
    struct polytope bounds = follower->bounds;
    struct contacts contacts;
    double rate = easing_rate(follower), bent[MAX_JOINTS], back[MAX_JOINTS];
    for (int i = 0; i < follower->count; i++) {
        double last = follower->motion->velocity[i];
        double low = -next_speed(work, i, -last, rate), high = next_speed(work, i, last, rate);
        bounds.low[i] = clamp(bounds.low[i], low, high);
        bounds.high[i] = clamp(bounds.high[i], low, high);
        bent[i] = x[i];
    }
    if (!polytope_project(&bounds, &follower->metric, bent, &contacts) ||
        !(contacts.coordinates | contacts.faces))
        return eased;

    struct screw bend = screw_sub(follower_twist(follower, bent), follower_twist(follower, x));
    struct screw allowed = arm_jerk_toward(work, screw_step(eased, work->rate, bend));
    follower_solve(follower, screw_sub(screw_scale(work->dt, screw_sub(allowed, eased)), bend),
                   back);
    for (int i = 0; i < follower->count; i++)
        x[i] = bent[i] + back[i];
    return allowed;
}
