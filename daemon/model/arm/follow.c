#include "model/arm/follow.h"

#include "base/macros.h"
#include "model/arm/dynamics.h"
#include "model/arm/jerk.h"
#include "model/arm/walls.h"
#include "schema/warning.h"

/* A locked direction weighs this many times the heaviest free one. */
#define LOCK_WEIGHT 1e6
/* An error in a locked direction is taken back at this rate, in 1/s, up to a speed in m/s or rad/s.
 */
#define LOCK_RATE 50
#define LOCK_SPEED 0.01
#define TOLERATED_SLIP 1e-4
/* Joints are damped below the stand-off, and below this much dexterity even if that is off. */
#define LEAST_DAMPED_ZONE 0.003
/* Motion that leaves the tool still is damped as if it moved the tool at this lever, in m. */
#define SELF_MOTION_LEVER 0.15
/* The share of a joint's acceleration limit that merely keeping the tool's course may take. */
#define BEND_SHARE 0.5

/* Finds the x that minimises |J·x - twist|², weighed by the virtual mass. */
struct follower {
    struct arm_work *work;
    const struct arm_motion *motion;
    int count;
    struct screw inertia;
    struct screw weighted[MAX_JOINTS]; /* W·J */
    struct symmetric metric;           /* Jᵀ·W·J, with the joints' own damping */
    struct screw correction;           /* added to a twist so that the tool really makes it */
    double course[MAX_JOINTS];         /* the velocities that would merely keep the tool's twist */
    struct arm_walls walls;
    struct polytope bounds;
    struct contacts contacts;
};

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
    struct screw weights = find_weights(work, follower->inertia = wish->inertia);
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

static void solve(const struct follower *follower, struct screw twist, double *x)
{
    for (int i = 0; i < follower->count; i++)
        x[i] = screw_dot(&follower->weighted[i], &twist);
    symmetric_solve(&follower->metric, x);
}

static struct screw twist_of(const struct follower *follower, const double *x)
{
    return screw_sub(jacobian_times(follower->motion->kinematics.jacobian, follower->count, x),
                     follower->motion->curvature);
}

static void scale(const struct follower *follower, double share, double *x)
{
    for (int i = 0; i < follower->count; i++)
        x[i] *= share;
}

static bool is_finite(const struct follower *follower, const double *x)
{
    double sum = 0;
    for (int i = 0; i < follower->count; i++)
        sum += x[i];
    return isfinite(sum);
}

static bool is_zero(const struct follower *follower, const double *x)
{
    for (int i = 0; i < follower->count; i++)
        if (x[i] != 0)
            return false;
    return true;
}

/* How much of the last velocities there is in these; 0 from rest. */
static double growth_of(const struct follower *follower, const double *x)
{
    const double *last = follower->motion->velocity;
    double along = 0, square = 0;
    for (int i = 0; i < follower->count; i++) {
        along += x[i] * last[i];
        square += last[i] * last[i];
    }
    return square > TINY ? along / square : 0;
}

/* As a change of the last velocities, which keeps any that leave the tool still. */
static void find_course(struct follower *follower)
{
    const struct arm_motion *motion = follower->motion;
    struct screw kept = screw_add(free_part(follower->work, motion->twist), follower->correction);
    struct screw last =
        jacobian_times(motion->kinematics.jacobian, follower->count, motion->velocity);
    solve(follower, screw_sub(kept, last), follower->course);
    for (int i = 0; i < follower->count; i++)
        follower->course[i] += motion->velocity[i];
}

/* The stop that the walls have planned for, and so what is left when nothing else fits. */
static void brake_straight(const struct follower *follower, double *x)
{
    double time = follower->walls.stop_time, dt = follower->work->dt;
    struct polytope bounds;
    struct contacts contacts;
    bounds.face_count = 0;
    /* It is the joints that must slow down, even where the same twist would take them more. */
    double share =
        time > dt ? (1 - dt / time) / greater(growth_of(follower, follower->course), 1) : 0;
    for (int i = 0; i < follower->count; i++) {
        x[i] = share * follower->course[i];
        bounds.low[i] = -INFINITY;
        bounds.high[i] = INFINITY;
    }
    arm_joint_bounds(follower->work, &bounds);
    if (!polytope_project(&bounds, &follower->metric, x, &contacts) || !is_finite(follower, x))
        memset(x, 0, (size_t)follower->count * sizeof *x);
    for (int i = 0; i < follower->count; i++)
        x[i] = clamp(x[i], bounds.low[i], bounds.high[i]);
}

/* All velocities by one share, which keeps the direction. */
static void limit_speeds(struct follower *follower, double *x)
{
    const struct arm_ceilings *ceilings = follower->work->ceilings;
    struct screw twist = twist_of(follower, x);
    double share = lesser(vec3_share_within(twist.linear, ceilings->speed[LINEAR]),
                          vec3_share_within(twist.angular, ceilings->speed[ANGULAR]));
    for (int i = 0; i < follower->count; i++)
        if (share * fabs(x[i]) > ceilings->joint_speed[i])
            share = ceilings->joint_speed[i] / fabs(x[i]);
    if (share < 1 - 1e-6)
        follower->work->warnings |= WARNING(VELOCITY_LIMIT);
    scale(follower, share, x);
}

/* Slides along the walls; a stop slows down for them instead, and so stays straight. */
static void keep_within_walls(struct follower *follower, double *x)
{
    if (follower->work->state->stop.ticks_left)
        scale(follower,
              arm_walls_straight_share(follower->work, &follower->walls, &follower->bounds, x,
                                       &follower->contacts),
              x);
    struct contacts contacts;
    if (!polytope_project(&follower->bounds, &follower->metric, x, &contacts))
        memset(x, 0, (size_t)follower->count * sizeof *x);
    follower->contacts.coordinates |= contacts.coordinates;
    follower->contacts.faces |= contacts.faces;
}

static void velocities_for(struct follower *follower, struct screw twist, double *x)
{
    if (screw_is_zero(&twist)) {
        memset(x, 0, (size_t)follower->count * sizeof *x);
        return;
    }
    solve(follower, screw_add(twist, follower->correction), x);
    keep_within_walls(follower, x);
    limit_speeds(follower, x);
}

static struct screw free_twist_of(const struct follower *follower, const double *x)
{
    return is_zero(follower, x) ? (struct screw){0}
                                : free_part(follower->work, twist_of(follower, x));
}

/* The part of a twist that the walls and the speed limits allow. It only looks ahead. */
static struct screw allowed_twist(struct follower *follower, struct screw twist)
{
    double x[MAX_JOINTS];
    uint32_t warnings = follower->work->warnings;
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
    solve(follower, screw_is_zero(&wanted) ? screw_add(change, follower->correction) : change,
          more);
    for (int i = 0; i < follower->count; i++)
        move->velocities[i] += more[i];
}

/*
 * Keeping the tool on its course takes joint acceleration, with the square of the speed. Where that
 * would leave too little to steer and brake with, the arm gains no more speed, or gives some up.
 */
static void slow_for_bends(const struct follower *follower, const double *onward, double *x)
{
    const struct arm_work *work = follower->work;
    double *load = &work->state->motion.bend_load, used = 0;
    for (int i = 0; i < follower->count; i++)
        used = greater(used, fabs(onward[i] - follower->motion->velocity[i]) /
                                 work->agility->joint_acceleration[i]);
    /* Smoothed, as slowing down eases the very braking that it is measured with. */
    *load =
        flush_tiny(*load + work->model->factor_share / 2 * (lesser(used * work->rate, 1) - *load));
    if (*load < BEND_SHARE / 10)
        return;
    double gain = 2 * (BEND_SHARE / *load - 1), growth = growth_of(follower, x);
    double most = 1 + gain * work->dt / greater(follower->walls.stop_time, work->dt);
    if (growth > most)
        scale(follower, most / growth, x);
}

/* The greatest share, up to 1, at which |start + share·change| is within a length, or else least.
 */
static double share_within(struct vec3 start, struct vec3 change, double length)
{
    struct vec3 end = vec3_add(start, change);
    double square = vec3_dot(change, change), along = vec3_dot(start, change);
    if (vec3_dot(end, end) <= length * length || square == 0)
        return 1;
    double room = along * along + square * (length * length - vec3_dot(start, start));
    return clamp((sqrt(greater(room, 0)) - along) / square, 0, 1);
}

static bool within_accelerations(const struct follower *follower, const double *x)
{
    const struct arm_work *work = follower->work;
    const struct arm_agility *agility = work->agility;
    for (int i = 0; i < follower->count; i++)
        if (fabs(x[i] - follower->motion->velocity[i]) > agility->joint_acceleration[i] * work->dt)
            return false;
    if (lesser(agility->acceleration[LINEAR], agility->acceleration[ANGULAR]) == INFINITY)
        return true;
    struct screw change = screw_sub(
        is_zero(follower, x) ? (struct screw){0} : twist_of(follower, x), follower->motion->twist);
    return vec3_share_within(change.linear, agility->acceleration[LINEAR] * work->dt) == 1 &&
           vec3_share_within(change.angular, agility->acceleration[ANGULAR] * work->dt) == 1;
}

/*
 * Goes as far as the limits allow from the velocities that would merely keep the tool's twist.
 * Both ends keep the locks and the walls, so all between does; the last tick's velocities do not.
 */
static void limit_accelerations(struct follower *follower, double *x)
{
    struct arm_work *work = follower->work;
    const struct arm_motion *motion = follower->motion;
    double onward[MAX_JOINTS];
    memcpy(onward, follower->course, sizeof onward);
    struct contacts contacts = follower->contacts;
    keep_within_walls(follower, onward);
    follower->contacts = contacts;
    slow_for_bends(follower, onward, x);
    if (within_accelerations(follower, x))
        return;
    limit_speeds(follower, onward);

    double share = 1;
    struct screw start = twist_of(follower, onward);
    struct screw change = screw_sub(twist_of(follower, x), start);
    for (int part = 0; part < SCREW_PARTS; part++)
        share = lesser(share, share_within(vec3_sub(start.part[part], motion->twist.part[part]),
                                           change.part[part],
                                           work->agility->acceleration[part] * work->dt));
    for (int i = 0; i < follower->count; i++) {
        double way = x[i] - onward[i], used = onward[i] - motion->velocity[i];
        double room = work->agility->joint_acceleration[i] * work->dt - (way < 0 ? -used : used);
        if (share * fabs(way) > room)
            share = room > 0 ? room / fabs(way) : 0;
    }
    for (int i = 0; i < follower->count; i++)
        x[i] = onward[i] + share * (x[i] - onward[i]);
    work->warnings |= WARNING(ACCELERATION_LIMIT);
}

/* How fast the locked directions would give way, in m/s. */
static double lock_slip(const struct follower *follower, const double *x)
{
    struct screw twist = twist_of(follower, x);
    struct screw slip = screw_sub(twist, free_part(follower->work, twist));
    return vec3_length(slip.linear) + TURN_LEVER * vec3_length(slip.angular);
}

static double energy_of(const struct follower *follower, struct screw twist)
{
    twist = to_frame(follower->motion, free_part(follower->work, twist));
    struct screw momentum = screw_times(follower->inertia, twist);
    return screw_dot(&momentum, &twist);
}

/* Bounds that are hard to meet together may be met by speeding up, which no wall should cause. */
static bool speeds_up(const struct follower *follower, const double *asked, const double *x)
{
    struct screw twist = twist_of(follower, x), last = follower->motion->twist;
    for (int part = 0; part < SCREW_PARTS; part++)
        if (vec3_length(twist.part[part]) >
            greater(follower->work->ceilings->speed[part] * 1.001, vec3_length(last.part[part])))
            return true;
    return energy_of(follower, twist) >
           greater(energy_of(follower, twist_of(follower, asked)), energy_of(follower, last));
}

/* Whatever went before, no joint passes its own limits. */
static void enforce_joint_limits(struct follower *follower, double *x)
{
    struct polytope *bounds = &follower->bounds;
    struct contacts contacts = {0};
    size_t size = (size_t)follower->count * sizeof *x;
    double asked[MAX_JOINTS], straight[MAX_JOINTS];
    memcpy(asked, x, size);
    arm_joint_bounds(follower->work, bounds);
    bool fits =
        is_zero(follower, x) ||
        (polytope_project(bounds, &follower->metric, x, &contacts) && is_finite(follower, x));
    for (int i = 0; i < follower->count; i++)
        x[i] = clamp(x[i], bounds->low[i], bounds->high[i]);
    if (fits && !contacts.faces && !contacts.coordinates)
        return;

    /* Bounds outweigh even the locks, which a stop may keep better. */
    fits = fits && !speeds_up(follower, asked, x);
    if (fits && lock_slip(follower, x) <= TOLERATED_SLIP)
        return;
    memcpy(straight, x, size);
    brake_straight(follower, straight);
    if (!fits || lock_slip(follower, straight) < lock_slip(follower, x))
        memcpy(x, straight, size);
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
    struct follower follower; /* too large to clear in every tick */
    follower.work = work;
    follower.motion = motion;
    follower.count = work->count;
    follower.contacts = (struct contacts){0};
    follower.correction = find_correction(work);

    struct dexterity measured, *dexterity = work->model->chain.count ? &measured : NULL;
    if (dexterity)
        dexterity_measure(dexterity, motion->kinematics.jacobian, work->count,
                          work->model->dexterity_lever);
    prepare_metric(&follower, wish, dexterity);
    arm_walls_find(work, dexterity, &follower.walls, &follower.bounds);
    if (work->state->glide.unchecked)
        check_retune(&follower, dexterity, wish);
    motion->dexterity = dexterity ? dexterity->value : 0;

    /* With a jerk limit, braking starts earlier, and the plain walls stand behind that. */
    bool eases = limits_jerk(work->agility);
    arm_walls_bound(work, &follower.walls, eases ? arm_jerk_delay(work->agility, motion) : 0,
                    &follower.bounds);
    velocities_for(&follower, wish->twist, move->velocities);
    if (eases) {
        limit_jerk(&follower, wish, move);
        arm_walls_bound(work, &follower.walls, 0, &follower.bounds);
        if (!is_zero(&follower, move->velocities)) {
            keep_within_walls(&follower, move->velocities);
            limit_speeds(&follower, move->velocities);
        }
    }
    find_course(&follower);
    limit_accelerations(&follower, move->velocities);
    enforce_joint_limits(&follower, move->velocities);
    report_contacts(&follower);
}
