/*
 * The speed limits and the walls are put on the velocities that an acceleration would lead to in a
 * horizon's time, so that it fades as they come near.
 */
#include "model/arm/smoothing.h"

#include "model/arm/halt.h"
#include "model/arm/jerk.h"
#include "schema/warning.h"

/* The shares of the limits that are aimed at. A halt needs the rest. */
#define SPEED_SHARE 0.99
#define ACCELERATION_SHARE 0.95
#define JERK_SHARE 0.99
#define INWARD_SHARE 0.6
/* A locked direction's error is taken back in this many times the time that its speed is. */
#define LOCK_PATIENCE 4

struct smoothing {
    struct follower *follower;
    /* The tick in which each joint keeps its acceleration. All within the limit are close to it. */
    struct waypoint coasted;
    struct screw coasting_acceleration;
    double horizon;
    struct screw bend;         /* J·velocities at the horizon, less the twist that they give */
    double still[MAX_JOINTS];  /* the velocities at the horizon that give no twist */
    double onward[MAX_JOINTS]; /* the accelerations that change the twist least */
};

static void coast(struct smoothing *smoothing)
{
    const struct arm_work *work = smoothing->follower->work;
    const struct arm_motion *motion = &work->state->motion;
    double velocities[MAX_JOINTS];
    for (int i = 0; i < work->count; i++)
        velocities[i] = motion->velocity[i] + motion->joint_acceleration[i] * work->dt;
    struct screw twist = waypoint_after_tick(work, velocities, &smoothing->coasted);
    smoothing->coasting_acceleration = screw_scale(work->rate, screw_sub(twist, motion->twist));
}

static struct screw tool_acceleration(const struct smoothing *smoothing,
                                      const double *accelerations)
{
    const struct follower *follower = smoothing->follower;
    struct screw sum = smoothing->coasting_acceleration;
    for (int i = 0; i < follower->count; i++)
        sum = screw_step(sum, accelerations[i] - follower->motion->joint_acceleration[i],
                         smoothing->coasted.kinematics.jacobian[i]);
    return sum;
}

static double speed_toward(struct approach approach, double time, bool brakes)
{
    return greater((approach.distance - AIMED_MARGIN) / time, brakes ? 0 : approach.speed);
}

/* For the velocities in `ahead` seconds, which give the twist J·x - bend. */
static void bound(struct follower *follower, double ahead, struct screw bend)
{
    const struct arm_work *work = follower->work;
    const struct arm_walls *walls = &follower->walls;
    struct polytope *bounds = &follower->bounds;
    bool brakes = ahead > work->dt;
    for (int i = 0; i < work->count; i++) {
        bounds->low[i] = -speed_toward(walls->joints[i][0], walls->eased_time, brakes);
        bounds->high[i] = speed_toward(walls->joints[i][1], walls->eased_time, brakes);
        /* A halt may not turn a joint round that is on its way in from past an end. */
        double velocity = follower->motion->velocity[i];
        if (brakes && velocity > 0 && walls->joints[i][0].distance < HALT_MARGIN)
            bounds->low[i] = lesser(INWARD_SHARE * velocity, bounds->high[i]);
        if (brakes && velocity < 0 && walls->joints[i][1].distance < HALT_MARGIN)
            bounds->high[i] = greater(INWARD_SHARE * velocity, bounds->low[i]);
    }
    bounds->face_count = walls->face_count;
    for (int k = 0, w = 0; k < walls->face_count; k++) {
        double *most = &bounds->faces[k].bound;
        if (k == walls->singular_face) {
            *most =
                speed_toward(walls->faces[k], walls->eased_time + walls->stop_time / 2, brakes) -
                ahead * walls->singular_bend;
            continue;
        }
        while (work->model->walls[w].number != walls->face_numbers[k])
            w++;
        *most = speed_toward(walls->faces[k], walls->eased_time, brakes) +
                vec3_dot(work->model->walls[w].outward, bend.linear);
    }
}

/* The wish keeps the slowed ways, but the motion must not swing past it into one that is shut. */
static void bound_shut_ways(struct follower *follower, struct screw bend)
{
    const struct arm_motion *motion = follower->motion;
    struct polytope *bounds = &follower->bounds;
    for (int k = 0; k < 12 && bounds->face_count < MAX_FACES; k++) {
        if (follower->work->slow_limits[k / 6].at[k % 6] != 0)
            continue;
        struct screw way = {0};
        way.at[k % 6] = k < 6 ? 1 : -1;
        way = from_frame(motion, way);
        struct face *face = &bounds->faces[bounds->face_count++];
        for (int i = 0; i < follower->count; i++)
            face->normal[i] = screw_dot(&way, &motion->kinematics.jacobian[i]);
        face->bound = greater(screw_dot(&way, &motion->twist), 0) + screw_dot(&way, &bend);
    }
}

void follower_bound_gently(struct follower *follower)
{
    bound(follower, follower->work->dt, follower->motion->curvature);
}

static void go_toward(int count, const double *from, double share, double *to)
{
    for (int i = 0; share < 1 && i < count; i++)
        to[i] = from[i] + share * (to[i] - from[i]);
}

static struct screw twist_ahead(const struct smoothing *smoothing, const double *velocities)
{
    const struct follower *follower = smoothing->follower;
    return screw_sub(
        jacobian_times(follower->motion->kinematics.jacobian, follower->count, velocities),
        smoothing->bend);
}

/* Of the way between two values of the joints and the tool, within a share of their limits. */
static double share_of_way(int count, const double *from, const double *to, struct screw tool_from,
                           struct screw tool_to, const double *joint_limits,
                           const double *tool_limits, double share_of_limits)
{
    double share = 1;
    for (int part = 0; part < SCREW_PARTS; part++)
        share =
            lesser(share, vec3_share_of_change(tool_from.part[part],
                                               vec3_sub(tool_to.part[part], tool_from.part[part]),
                                               share_of_limits * tool_limits[part]));
    for (int i = 0; i < count; i++) {
        double way = to[i] - from[i];
        double room = share_of_limits * joint_limits[i] - (way < 0 ? -from[i] : from[i]);
        if (share * fabs(way) > room)
            share = room > 0 ? room / fabs(way) : 0;
    }
    return share;
}

/* Takes velocities at the horizon, and leaves the accelerations that keep the walls and speeds. */
static void confine(const struct smoothing *smoothing, double *x)
{
    struct follower *follower = smoothing->follower;
    struct arm_work *work = follower->work;
    struct contacts contacts;
    if (work->state->stop.ticks_left)
        go_toward(work->count, smoothing->still,
                  arm_walls_straight_share(work, &follower->walls, &follower->bounds, x,
                                           &follower->contacts),
                  x);
    if (!polytope_project(&follower->bounds, &follower->metric, x, &contacts))
        memcpy(x, smoothing->still, sizeof smoothing->still);
    follower->contacts.coordinates |= contacts.coordinates;
    follower->contacts.faces |= contacts.faces & ((1U << follower->walls.face_count) - 1);

    double share = share_of_way(work->count, smoothing->still, x,
                                twist_ahead(smoothing, smoothing->still), twist_ahead(smoothing, x),
                                work->ceilings->joint_speed, work->ceilings->speed, SPEED_SHARE);
    work->warnings |= share < 1 ? WARNING(VELOCITY_LIMIT) : 0;
    go_toward(work->count, smoothing->still, share, x);
    for (int i = 0; i < work->count; i++)
        x[i] = (x[i] - follower->motion->velocity[i]) / smoothing->horizon;
}

static void limit_accelerations(const struct smoothing *smoothing, const double *from, double *to)
{
    struct arm_work *work = smoothing->follower->work;
    double share = share_of_way(work->count, from, to, tool_acceleration(smoothing, from),
                                tool_acceleration(smoothing, to), work->agility->joint_acceleration,
                                work->agility->acceleration, ACCELERATION_SHARE);
    work->warnings |= share < 1 ? WARNING(ACCELERATION_LIMIT) : 0;
    go_toward(work->count, from, share, to);
}

/* The acceleration that the locked directions need, in base axes. */
static struct screw hold_locks(const struct arm_work *work)
{
    const struct arm_motion *motion = &work->state->motion;
    struct screw twist = motion->twist, turning = {0};
    if (!motion->locks.locked)
        return turning;
    if (motion->locks.in_tool_frame)
        turning.linear = vec3_cross(twist.angular, twist.linear);
    double time = arm_jerk_lock_time(work);
    /* A stop leaves what error there is, or it would never end. */
    struct screw back = screw_scale(work->state->stop.ticks_left ? 0 : 1 / (LOCK_PATIENCE * time),
                                    from_frame(motion, motion->lock_error));
    struct screw needed =
        screw_step(turning, 1 / time, screw_sub(back, screw_step(twist, work->dt, turning)));
    return screw_sub(needed, free_part(work, needed));
}

/* The velocities at the horizon, if these accelerations were changed to give the tool `aim`. */
static void steer(const struct smoothing *smoothing, const double *accelerations, struct screw aim,
                  double *x)
{
    const struct follower *follower = smoothing->follower;
    struct screw given = tool_acceleration(smoothing, accelerations);
    follower_solve(follower, screw_sub(aim, given), x);
    for (int i = 0; i < follower->count; i++)
        x[i] = follower->motion->velocity[i] + smoothing->horizon * (accelerations[i] + x[i]);
}

/* False if the jerk limit ends the way early. */
static bool advance(const struct smoothing *smoothing, double *accelerations, double *to)
{
    const struct arm_work *work = smoothing->follower->work;
    struct screw from = tool_acceleration(smoothing, accelerations);
    struct screw used = screw_sub(from, work->state->motion.acceleration);
    struct screw change = screw_sub(tool_acceleration(smoothing, to), from);
    double share = 1;
    for (int part = 0; part < SCREW_PARTS; part++)
        share =
            lesser(share, vec3_share_of_change(used.part[part], change.part[part],
                                               JERK_SHARE * work->agility->jerk[part] * work->dt));
    go_toward(work->count, accelerations, share, to);
    memcpy(accelerations, to, (size_t)work->count * sizeof *to);
    return share == 1;
}

void follower_smooth(struct follower *follower, struct screw aim, double *accelerations)
{
    static const double none[MAX_JOINTS];
    struct arm_work *work = follower->work;
    const struct arm_motion *motion = follower->motion;
    double horizon = follower->walls.lead_time, x[MAX_JOINTS], kept[MAX_JOINTS];
    struct smoothing smoothing = {.follower = follower, .horizon = horizon};
    coast(&smoothing);
    for (int i = 0; i < work->count; i++)
        x[i] = motion->velocity[i] + horizon * motion->joint_acceleration[i];
    smoothing.bend = screw_sub(jacobian_times(motion->kinematics.jacobian, work->count, x),
                               screw_step(motion->twist, horizon, smoothing.coasting_acceleration));
    bound(follower, horizon, smoothing.bend);
    if (work->slows)
        bound_shut_ways(follower, smoothing.bend);

    struct screw locking = hold_locks(work);
    struct screw base = screw_add(screw_step(motion->twist, horizon, locking), smoothing.bend);
    struct contacts contacts;
    follower_solve(follower, screw_sub(base, free_part(work, motion->twist)), smoothing.still);
    if (!polytope_project(&follower->bounds, &follower->metric, smoothing.still, &contacts))
        memset(smoothing.still, 0, sizeof smoothing.still);

    uint64_t warnings = work->warnings;
    contacts = follower->contacts;
    steer(&smoothing, none, locking, smoothing.onward);
    confine(&smoothing, smoothing.onward);
    limit_accelerations(&smoothing, none, smoothing.onward);

    /* The jerk goes first to what the limits need of the present acceleration, then to the aim. */
    steer(&smoothing, motion->joint_acceleration,
          screw_add(free_part(work, motion->acceleration), locking), kept);
    confine(&smoothing, kept);
    limit_accelerations(&smoothing, smoothing.onward, kept);
    work->warnings = warnings;
    follower->contacts = contacts;

    follower_solve(follower, screw_step(base, horizon, aim), x);
    confine(&smoothing, x);
    limit_accelerations(&smoothing, smoothing.onward, x);
    if (!advance(&smoothing, accelerations, kept) || !advance(&smoothing, accelerations, x))
        work->warnings |= WARNING(JERK_LIMIT);
}
