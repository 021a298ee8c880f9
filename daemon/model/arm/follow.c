#include "model/arm/follow.h"

#include "base/macros.h"
#include "model/arm/acceleration.h"
#include "model/arm/dynamics.h"
#include "model/arm/jerk.h"
#include "model/arm/joint_easing.h"
#include "model/arm/last_resort.h"
#include "model/arm/slowing.h"
#include "schema/warning.h"

static void velocities_for(struct follower *follower, struct screw twist, double *x)
{
    if (screw_is_zero(&twist)) {
        memset(x, 0, (size_t)follower->count * sizeof *x);
        return;
    }
    follower_solve(follower, screw_add(twist, follower->correction), x);
    follower_keep_walls(follower, x);
    follower_limit_speeds(follower, x);
    if (follower->work->model->chain.count && limits_jerk(follower->work->agility))
        follower_scale(follower, follower_cruising_share(follower, x), x);
    if (follower->work->slows)
        follower_scale(follower, arm_slow_share(follower->work, follower_twist(follower, x)), x);
}

static struct screw free_twist_of(const struct follower *follower, const double *x)
{
    return follower_stands(follower, x) ? (struct screw){0}
                                        : free_part(follower->work, follower_twist(follower, x));
}

/* The part of a twist that the walls and the speed limits allow. It only looks ahead. */
static struct screw allowed_twist(struct follower *follower, struct screw twist)
{
    double x[MAX_JOINTS];
    uint64_t warnings = follower->work->warnings;
    struct contacts contacts = follower->contacts;
    velocities_for(follower, twist, x);
    follower->work->warnings = warnings;
    follower->contacts = contacts;
    return free_twist_of(follower, x);
}

static void limit_jerk(struct follower *follower, const struct arm_wish *wish,
                       struct arm_move *move)
{
    struct arm_work *work = follower->work;
    struct screw last = free_part(work, follower->motion->twist);
    struct screw wanted = free_twist_of(follower, move->velocities);
    struct screw aim = arm_jerk_aim(work, last, wanted, allowed_twist(follower, wish->goal));

    /* Easing off must not carry the twist to where it may not be. */
    double horizon = arm_jerk_horizon(work, aim);
    if (horizon > work->dt && !work->state->stop.ticks_left)
        aim = screw_scale(1 / horizon,
                          screw_sub(allowed_twist(follower, screw_step(last, horizon, aim)), last));
    move->eased = arm_jerk_toward(work, aim);

    struct screw change = screw_sub(screw_step(last, work->dt, move->eased), wanted);
    if (screw_dot(&change, &change) < 1e-24)
        return;
    double more[MAX_JOINTS];
    follower_solve(follower,
                   screw_is_zero(&wanted) ? screw_add(change, follower->correction) : change, more);
    for (int i = 0; i < follower->count; i++)
        move->velocities[i] += more[i];
}

/* The walls as planned bend the eased motion only within the jerk limit; the late ones overrule it.
 */
static void ease(struct follower *follower, const struct arm_wish *wish, struct arm_move *move)
{
    struct arm_work *work = follower->work;
    double *x = move->velocities;
    follower_slow_for_bends(follower, x);
    limit_jerk(follower, wish, move);
    work->warnings |= arm_jerk_is_spent(work, move->eased) ? WARNING(JERK_LIMIT) : 0;
    arm_walls_bound(work, &follower->walls, BRAKE_AS_PLANNED, &follower->bounds);
    if (follower_stands(follower, x))
        return;
    move->eased = follower_ease_joints(follower, move->eased, x);
    /* Too few joints add an acceleration of their own, which the next tick has to go on from. */
    if (follower->count < 6)
        move->eased = screw_scale(work->rate,
                                  screw_sub(follower_twist(follower, x), follower->motion->twist));
    arm_walls_bound(work, &follower->walls, BRAKE_LATE, &follower->bounds);
    follower_keep_walls(follower, x);
    follower_limit_speeds(follower, x);
}

static void report_contacts(const struct follower *follower)
{
    struct arm_outputs *outputs = follower->work->outputs;
    unsigned walls = 0;
    FOR_EACH_BIT (face, follower->contacts.faces) {
        if (face == follower->walls.singular_face)
            outputs->held_by_singularity = 1;
        else
            walls |= 1U << follower->walls.face_numbers[face];
    }
    outputs->held_by_walls = walls;
    outputs->held_by_joints = follower->contacts.coordinates;
    if (follower->contacts.coordinates | follower->contacts.faces)
        follower->work->warnings |= WARNING(POSITION_LIMIT);
}

/* A retune may have left too little room. The old acceleration limits then serve for one stop. */
static void check_retune(struct follower *follower, const struct dexterity *dexterity,
                         struct arm_wish *wish)
{
    struct arm_work *work = follower->work;
    struct arm_state *state = work->state;
    if (!arm_walls_too_near(work, &follower->walls))
        return;
    state->stop.lenient = true;
    work->agility = &state->stop.agility;
    arm_plan_stop(work->agility, state, state->glide.ticks, work->dt);
    arm_wish_to_stop(work, wish);
    arm_walls_find(work, dexterity, &follower->walls, &follower->bounds);
}

void arm_follow(struct arm_work *work, struct arm_wish *wish, struct arm_move *move)
{
    struct arm_motion *motion = &work->state->motion;
    struct dexterity measured, *dexterity = work->model->chain.count ? &measured : NULL;
    if (dexterity)
        dexterity_measure(dexterity, motion->kinematics.jacobian, work->count,
                          work->model->dexterity_lever);
    struct follower follower; /* too large to clear in every tick */
    follower_prepare(&follower, work, wish, dexterity);
    arm_walls_find(work, dexterity, &follower.walls, &follower.bounds);
    if (work->state->glide.unchecked)
        check_retune(&follower, dexterity, wish);
    motion->dexterity = dexterity ? dexterity->value : 0;

    bool eases = limits_jerk(work->agility);
    arm_walls_bound(work, &follower.walls, eases ? BRAKE_EARLY : BRAKE_AS_PLANNED,
                    &follower.bounds);
    velocities_for(&follower, wish->twist, move->velocities);
    if (eases)
        ease(&follower, wish, move);
    follower_limit_accelerations(&follower, move->velocities);
    if (follower_spare_tool(&follower, move->velocities))
        arm_walls_bound(work, &follower.walls, BRAKE_LATE, &follower.bounds);
    follower_enforce_limits(&follower, move->velocities);
    report_contacts(&follower);
}
