#include "model/arm/follower.h"

#include "schema/warning.h"

/* A locked direction weighs this many times the heaviest free one. */
#define LOCK_WEIGHT 1e6
/* An error in a locked direction is taken back at a rate in 1/s, up to a speed in m/s or rad/s. */
#define LOCK_RATE 50
#define LOCK_SPEED 0.01
/* Joints are damped below the stand-off, and below this much dexterity even if that is off. */
#define LEAST_DAMPED_ZONE 0.003
/* Motion that leaves the tool still is damped as if it moved the tool at this lever, in m. */
#define SELF_MOTION_LEVER 0.15

static struct screw find_weights(const struct arm_work *work, struct screw inertia)
{
    if (!work->state->motion.locks.locked)
        return inertia;
    const double levers[] = {1, TURN_LEVER * TURN_LEVER};
    double heaviest = 0;
    for (int i = 0; i < 6; i++)
        heaviest = greater(heaviest, inertia.at[i] / levers[i / 3]);
    for (int i = 0; i < 6; i++)
        if (work->free.at[i] == 0)
            inertia.at[i] = LOCK_WEIGHT * heaviest * levers[i / 3];
    return inertia;
}

static void prepare_metric(struct follower *follower, const struct arm_wish *wish,
                           const struct dexterity *dexterity)
{
    const struct arm_work *work = follower->work;
    const struct screw *jacobian = follower->motion->kinematics.jacobian;
    struct screw weights = find_weights(work, wish->inertia);
    for (int i = 0; i < follower->count; i++)
        follower->weighted[i] = from_frame(
            follower->motion, screw_times(weights, to_frame(follower->motion, jacobian[i])));
    symmetric_from_products(&follower->metric, follower->count, follower->weighted, jacobian);

    double ridge = 0, drag = wish->drag * work->dt;
    for (int i = 0; i < follower->count; i++)
        ridge += 1e-16 * follower->metric.at[i][i];
    if (dexterity) {
        double depth = greater(work->gains->stand_off, LEAST_DAMPED_ZONE) - dexterity->value;
        ridge += depth > 0 ? 4 * depth * depth * drag : 0;
        if (follower->count > 6)
            dexterity_add_self_motion(dexterity, SELF_MOTION_LEVER * SELF_MOTION_LEVER * drag,
                                      &follower->metric);
    }
    symmetric_factor(&follower->metric, ridge);
}

static struct screw find_correction(const struct arm_work *work)
{
    const struct arm_motion *motion = &work->state->motion;
    if (!motion->locks.locked)
        return motion->curvature;
    struct screw back = screw_scale(lesser(LOCK_RATE, work->rate / 2), motion->lock_error);
    back = screw_of(vec3_within(back.linear, LOCK_SPEED), vec3_within(back.angular, LOCK_SPEED));
    return screw_add(motion->curvature, from_frame(motion, back));
}

/* As a change of the last velocities, which keeps any that leave the tool still. */
static void find_course(struct follower *follower)
{
    const struct arm_motion *motion = follower->motion;
    struct screw kept = screw_add(free_part(follower->work, motion->twist), follower->correction);
    struct screw last =
        jacobian_times(motion->kinematics.jacobian, follower->count, motion->velocity);
    follower_solve(follower, screw_sub(kept, last), follower->course);
    for (int i = 0; i < follower->count; i++)
        follower->course[i] += motion->velocity[i];
}

void follower_prepare(struct follower *follower, struct arm_work *work, const struct arm_wish *wish,
                      const struct dexterity *dexterity)
{
    follower->work = work;
    follower->motion = &work->state->motion;
    follower->count = work->count;
    follower->inertia = wish->inertia;
    follower->contacts = (struct contacts){0};
    follower->correction = find_correction(work);
    prepare_metric(follower, wish, dexterity);
    find_course(follower);
}

void follower_keep_walls(struct follower *follower, double *x)
{
    if (follower->work->state->stop.ticks_left)
        follower_scale(follower,
                       arm_walls_straight_share(follower->work, &follower->walls, &follower->bounds,
                                                x, &follower->contacts),
                       x);
    struct contacts contacts;
    if (!polytope_project(&follower->bounds, &follower->metric, x, &contacts))
        memset(x, 0, (size_t)follower->count * sizeof *x);
    follower->contacts.coordinates |= contacts.coordinates;
    follower->contacts.faces |= contacts.faces;
}

void follower_limit_speeds(struct follower *follower, double *x)
{
    const struct arm_ceilings *ceilings = follower->work->ceilings;
    struct screw twist = follower_twist(follower, x);
    double share = lesser(vec3_share_within(twist.linear, ceilings->speed[LINEAR]),
                          vec3_share_within(twist.angular, ceilings->speed[ANGULAR]));
    for (int i = 0; i < follower->count; i++)
        if (share * fabs(x[i]) > ceilings->joint_speed[i])
            share = ceilings->joint_speed[i] / fabs(x[i]);
    if (share < 1 - 1e-6)
        follower->work->warnings |= WARNING(VELOCITY_LIMIT);
    follower_scale(follower, share, x);
}
