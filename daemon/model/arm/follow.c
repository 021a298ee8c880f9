#include "model/arm/follow.h"

#include "base/macros.h"
#include "model/arm/acceleration.h"
#include "model/arm/dynamics.h"
#include "model/arm/glide.h"
#include "model/arm/jerk.h"
#include "model/arm/last_resort.h"
#include "model/arm/reserve.h"
#include "model/arm/slowing.h"
#include "model/arm/smoothing.h"
#include "schema/warning.h"

/* A lag takes ω² times itself off a spring's damping rate; this many times that is put back. */
#define CREASE_MARGIN 20
/* In J. Any slower, the stand-off's curvature is lost in rounding. */
#define LEAST_ENERGY 1e-14

static void velocities_for(struct follower *follower, struct screw twist, double *x)
{
    if (screw_is_zero(&twist)) {
        memset(x, 0, (size_t)follower->count * sizeof *x);
        return;
    }
    follower_solve(follower, screw_add(twist, follower->correction), x);
    follower_keep_walls(follower, x);
    follower_limit_speeds(follower, x);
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

static void cut_to_limits(struct follower *follower, const struct arm_wish *wish, double *x)
{
    struct arm_work *work = follower->work;
    work->state->motion.reserve.ticks = work->state->motion.reserve.is_dated = 0;
    arm_walls_bound(work, &follower->walls, BRAKE_AS_PLANNED, &follower->bounds);
    velocities_for(follower, wish->twist, x);
    follower_limit_accelerations(follower, x);
    if (follower_spare_tool(follower, x))
        arm_walls_bound(work, &follower->walls, BRAKE_LATE, &follower->bounds);
    follower_enforce_limits(follower, x);
}

/*
 * A push into a crease of the stand-off acts as a spring along it, of the wall's force times its
 * curvature. The jerk limit's lag would make that ring, so the mass is damped by this, in 1/s.
 */
static double crease_damping_rate(const struct follower *follower, const struct arm_wish *wish)
{
    const struct arm_walls *walls = &follower->walls;
    if (walls->singular_face < 0)
        return 0;
    const struct face *face = &follower->bounds.faces[walls->singular_face];
    double unhindered[MAX_JOINTS], give[MAX_JOINTS], excess = -face->bound, softness = 0;
    follower_solve(follower, screw_add(wish->twist, follower->correction), unhindered);
    memcpy(give, face->normal, (size_t)follower->count * sizeof *give);
    symmetric_solve(&follower->metric, give);
    for (int i = 0; i < follower->count; i++) {
        excess += face->normal[i] * unhindered[i];
        softness += face->normal[i] * give[i];
    }
    double energy = follower_energy(follower, follower->motion->twist);
    if (excess <= 0 || softness <= 0 || energy < LEAST_ENERGY)
        return 0;
    double force = excess / softness * follower->work->rate;
    double omega_squared = force * fabs(walls->singular_bend) / energy;
    return CREASE_MARGIN * omega_squared * walls->lead_time;
}

static void ease(struct follower *follower, const struct arm_wish *wish, double *x)
{
    struct arm_work *work = follower->work;
    follower_bound_gently(follower);
    velocities_for(follower, wish->twist, x);
    bool rests = follower_stands(follower, x);
    follower_slow_for_bends(follower, x);
    double damping = crease_damping_rate(follower, wish);
    follower_scale(follower, 1 / (1 + damping * work->dt), x);
    struct screw goal = screw_scale(wish->drag / (wish->drag + damping * wish->inertia.at[0]),
                                    allowed_twist(follower, wish->goal));
    struct screw aim = arm_jerk_aim(work, free_part(work, follower->motion->twist),
                                    free_twist_of(follower, x), goal);
    follower_step_with_reserve(follower, aim, rests, x);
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

/* Whether a retune has left too little room, or no halt within its limits by its glide's end. */
static bool is_overrun(struct follower *follower)
{
    struct arm_work *work = follower->work;
    struct arm_halt *reserve = &work->state->motion.reserve;
    if (!work->state->glide.unchecked)
        return reserve->is_dated && !work->state->glide.ticks_left;
    if (arm_walls_too_near(work, &follower->walls))
        return true;
    if (!limits_jerk(work->agility) || is_at_rest(follower->motion))
        return false;
    if (!reserve->ticks)
        return !arm_find_reserve(work);
    /* A retune that lowers none of these leaves the halt as good as it was. */
    for (size_t i = 0; i < DOUBLE_COUNT(*work->agility); i++)
        reserve->is_dated |=
            DOUBLES(work->state->stop.agility)[i] > ((const double *)work->agility)[i];
    return false;
}

/* The old limits then serve for one stop. */
static void stop_leniently(struct follower *follower, const struct dexterity *dexterity,
                           struct arm_wish *wish)
{
    struct arm_work *work = follower->work;
    struct arm_state *state = work->state;
    state->stop.lenient = true;
    state->motion.reserve.is_dated = false;
    work->agility = &state->stop.agility;
    arm_plan_stop(work->agility, state, state->glide.ticks, work->dt);
    arm_wish_to_stop(work, wish);
    arm_walls_find(work, dexterity, &follower->walls, &follower->bounds);
}

void arm_follow(struct arm_work *work, struct arm_wish *wish, double *velocities)
{
    struct arm_motion *motion = &work->state->motion;
    struct dexterity measured, *dexterity = work->model->chain.count ? &measured : NULL;
    if (dexterity)
        dexterity_measure(dexterity, motion->kinematics.jacobian, work->count,
                          work->model->dexterity_lever);
    struct follower follower; /* too large to clear in every tick */
    follower_prepare(&follower, work, wish, dexterity);
    arm_walls_find(work, dexterity, &follower.walls, &follower.bounds);
    if (is_overrun(&follower))
        stop_leniently(&follower, dexterity, wish);
    motion->dexterity = dexterity ? dexterity->value : 0;

    if (limits_jerk(work->agility))
        ease(&follower, wish, velocities);
    else
        cut_to_limits(&follower, wish, velocities);
    report_contacts(&follower);
}
