#include "model/arm/walls.h"

#include "model/arm/jerk.h"

/* Even with no acceleration limit, a wall is not met with a bang. In s. */
#define SHORTEST_STOP 0.02
/* A slower approach is sliding along the wall. In m/s or rad/s. */
#define GRAZING 1e-3
/* The tool point stops this times dt² short of a wall, which the bend of one tick never covers. */
#define WALL_MARGIN 1.0
/* The stand-off is neared no faster than this times what is left of the way, in 1/s. */
#define STAND_OFF_RATE 8
/* It is braked for earlier than a wall, as dexterity falls ever faster at a steady joint speed. */
#define STAND_OFF_CAUTION 1.5
/* Sliding along the stand-off leads away from it by up to this slope, which undoes any creep. */
#define CLIMB 0.02
/* A joint's last resort leaves this much of its acceleration limit to rounding. */
#define BRAKING_SHARE 0.99
/* Braking late plans with this share of the stop time; a stop itself needs 0.4 of it. */
#define LATE_SHARE 0.6
/* It may also dent the stand-off down to this share, which is neared at this rate, in 1/s. */
#define DENTED_SHARE 0.9
#define DENTING_RATE 20
/* An approach that takes this many lead times is critically damped. */
#define DAMPED_LEADS 4
/* A stop goes further than the speed does in this share of the time that an approach takes. */
#define EASED_STOP_SHARE 0.4

/* For a straight stop at the acceleration limits, in s. */
static double stop_time_of(const struct arm_agility *agility, const struct arm_motion *motion)
{
    double time = 0;
    for (int i = 0; i < MAX_JOINTS; i++)
        time = greater(time, fabs(motion->velocity[i]) / agility->joint_acceleration[i]);
    for (int part = 0; part < SCREW_PARTS; part++)
        if (agility->acceleration[part] < INFINITY)
            time =
                greater(time, vec3_length(motion->twist.part[part]) / agility->acceleration[part]);
    return time;
}

void arm_plan_stop(const struct arm_agility *agility, struct arm_state *state, int64_t ticks,
                   double dt)
{
    if (is_at_rest(&state->motion))
        return;
    if (state->stop.ticks_left && state->stop.ticks_left < ticks)
        ticks = state->stop.ticks_left;
    double needed = ceil(stop_time_of(agility, &state->motion) / dt);
    state->stop.ticks_left = (int64_t)clamp(greater((double)ticks, needed), 1, 1e15);
}

static struct approach approach_of(double distance, double speed)
{
    return (struct approach){greater(distance, 0), greater(speed, 0)};
}

/*
 * The rule is distance = v·(T + dt), where the stop time T grows with v. This is one step of
 * Newton's method toward that v, from the last one; solving with the last T would swing.
 */
struct braking {
    double by_distance, by_speed, rate;
    double kept; /* in a stop, no wall asks for more than the limits give */
};

static struct braking braking_for(const struct arm_work *work, double stop_time)
{
    double time = greater(stop_time, SHORTEST_STOP), inverse = 1 / (2 * time + work->dt);
    double kept = work->state->stop.ticks_left
                      ? greater(1 - work->dt / greater(stop_time, SHORTEST_STOP / 2), 0)
                      : 0;
    return (struct braking){inverse, time * inverse, work->rate, kept};
}

static double speed_allowed(const struct braking *braking, struct approach approach)
{
    double speed =
        lesser(braking->by_distance * approach.distance + braking->by_speed * approach.speed,
               braking->rate * approach.distance);
    return approach.speed > GRAZING ? greater(speed, braking->kept * approach.speed) : speed;
}

static int add_face(struct arm_walls *walls, struct approach approach, double offset, int number)
{
    walls->faces[walls->face_count] = approach;
    walls->face_offsets[walls->face_count] = offset;
    walls->face_numbers[walls->face_count] = number;
    return walls->face_count++;
}

static void find_workspace(const struct arm_work *work, double horizon, struct arm_walls *walls,
                           struct polytope *bounds)
{
    const struct arm_motion *motion = &work->state->motion;
    double fastest = greater(work->ceilings->speed[LINEAR], vec3_length(motion->twist.linear));
    for (int k = 0; k < work->model->wall_count; k++) {
        const struct arm_wall *wall = &work->model->walls[k];
        double distance = wall->offset - vec3_dot(wall->outward, motion->pose.position) -
                          WALL_MARGIN * work->dt * work->dt;
        if (distance > fastest * horizon)
            continue;
        int face =
            add_face(walls, approach_of(distance, vec3_dot(wall->outward, motion->twist.linear)),
                     vec3_dot(wall->outward, motion->curvature.linear), wall->number);
        for (int i = 0; i < work->count; i++)
            bounds->faces[face].normal[i] =
                vec3_dot(wall->outward, motion->kinematics.jacobian[i].linear);
    }
}

static double norm_of(const double *values, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += values[i] * values[i];
    return sqrt(sum);
}

static void find_stand_off(const struct arm_work *work, const struct dexterity *dexterity,
                           double horizon, struct arm_walls *walls, struct polytope *bounds)
{
    const struct arm_motion *motion = &work->state->motion;
    double stand_off = work->gains->stand_off, distance = dexterity->value - stand_off;
    double fall = (motion->dexterity - dexterity->value) * work->rate;
    /* The gradient is the costly part, and the arm is seldom near. */
    if (!heeds_stand_off(stand_off, dexterity->value) ||
        distance > stand_off / 4 + greater(fall, 0) * (horizon + 1. / STAND_OFF_RATE))
        return;

    double *normal = bounds->faces[walls->face_count].normal;
    dexterity_gradient(dexterity, motion->kinematics.jacobian, normal);
    if (limits_jerk(work->agility)) {
        double falling = 0;
        for (int i = 0; i < work->count; i++)
            falling -= normal[i] * motion->velocity[i];
        walls->singular_bend = 2 * (falling - fall) * work->rate;
    }
    /* A start deep inside has no creep to undo, and its locks may leave no way up. */
    double depth = -distance / stand_off, speed = norm_of(motion->velocity, work->count);
    double climb = speed > 0 ? CLIMB * clamp(20 * lesser(depth, 0.2 - depth), 0, 1) *
                                   norm_of(normal, work->count) / speed
                             : 0;
    for (int i = 0; i < work->count; i++)
        normal[i] = climb * motion->velocity[i] - normal[i];
    walls->singular_face = add_face(walls, approach_of(distance, fall), 0, -1);
}

void arm_walls_find(const struct arm_work *work, const struct dexterity *dexterity,
                    struct arm_walls *walls, struct polytope *bounds)
{
    const struct arm_model *model = work->model;
    const struct arm_motion *motion = &work->state->motion;
    walls->stop_time = stop_time_of(work->agility, motion) * (1 / PLANNED_SHARE);
    walls->face_count = 0;
    walls->singular_face = -1;
    for (int i = 0; i < work->count; i++) {
        double position = motion->position[i], velocity = motion->velocity[i];
        walls->joints[i][0] = approach_of(position - model->min_position[i], -velocity);
        walls->joints[i][1] = approach_of(model->max_position[i] - position, velocity);
    }
    double time = walls->stop_time;
    if (limits_jerk(work->agility)) {
        walls->lead_time = arm_jerk_lead_time(work, walls->stop_time);
        time = walls->eased_time =
            greater(time + arm_jerk_delay(work), DAMPED_LEADS * walls->lead_time);
    }
    double horizon = 2 * greater(time, SHORTEST_STOP) + work->dt;
    find_workspace(work, horizon, walls, bounds);
    if (dexterity)
        find_stand_off(work, dexterity, horizon, walls, bounds);
}

void arm_walls_bound(const struct arm_work *work, const struct arm_walls *walls,
                     enum caution caution, struct polytope *bounds)
{
    const struct arm_motion *motion = &work->state->motion;
    double time = (caution == BRAKE_LATE ? LATE_SHARE : 1) * walls->stop_time;
    struct braking braking = braking_for(work, time);
    for (int i = 0; i < work->count; i++) {
        bounds->low[i] = -speed_allowed(&braking, walls->joints[i][0]);
        bounds->high[i] = speed_allowed(&braking, walls->joints[i][1]);
    }
    bounds->face_count = walls->face_count;
    for (int k = 0; k < walls->face_count; k++) {
        if (k == walls->singular_face)
            braking = braking_for(work, greater(STAND_OFF_CAUTION * time, 1. / STAND_OFF_RATE));
        bounds->faces[k].bound = speed_allowed(&braking, walls->faces[k]) + walls->face_offsets[k];
    }
    double spare = motion->dexterity - DENTED_SHARE * work->gains->stand_off;
    if (caution == BRAKE_LATE && walls->singular_face >= 0 && spare > 0)
        bounds->faces[walls->singular_face].bound += DENTING_RATE * spare;
}

bool arm_walls_too_near(const struct arm_work *work, const struct arm_walls *walls)
{
    /* From any nearer, speed_allowed would take more off in one tick than a stop does. */
    double time = greater(walls->stop_time, SHORTEST_STOP) - work->dt;
    bool eases = limits_jerk(work->agility);
    if (eases)
        time = EASED_STOP_SHARE * walls->eased_time;
    for (int k = 0; k < 2 * work->count + walls->face_count; k++) {
        /* An eased arm may be denting the stand-off. */
        if (eases && k == walls->singular_face)
            continue;
        struct approach approach =
            k < walls->face_count
                ? walls->faces[k]
                : walls->joints[(k - walls->face_count) / 2][(k - walls->face_count) % 2];
        if (approach.speed > GRAZING && approach.distance < approach.speed * time)
            return true;
    }
    return false;
}

static void slow_for(double *share, struct approach approach, double speed, double allowed,
                     unsigned *contacts, int bit)
{
    if (approach.speed > GRAZING && speed > allowed && speed > 0) {
        *share = lesser(*share, greater(allowed, 0) / speed);
        *contacts |= 1U << bit;
    }
}

double arm_walls_straight_share(const struct arm_work *work, const struct arm_walls *walls,
                                const struct polytope *bounds, const double *velocities,
                                struct contacts *contacts)
{
    double share = 1;
    for (int i = 0; i < work->count; i++) {
        slow_for(&share, walls->joints[i][0], -velocities[i], -bounds->low[i],
                 &contacts->coordinates, i);
        slow_for(&share, walls->joints[i][1], velocities[i], bounds->high[i],
                 &contacts->coordinates, i);
    }
    for (int k = 0; k < walls->face_count; k++) {
        double speed = 0;
        for (int i = 0; i < work->count; i++)
            speed += bounds->faces[k].normal[i] * velocities[i];
        slow_for(&share, walls->faces[k], speed, bounds->faces[k].bound, &contacts->faces, k);
    }
    return share;
}

/* The speed from which whole ticks of braking end exactly at a distance. */
static double braking_speed(double distance, double acceleration, double dt)
{
    double step = acceleration * dt;
    if (distance <= step * dt)
        return distance / dt;
    double ticks = floor(sqrt(0.25 + 2 * distance / (step * dt)) - 0.5);
    return step * ticks / 2 + distance / ((ticks + 1) * dt);
}

/* Toward one end of travel, for a joint that moved toward it at `last`. */
static double joint_speed_allowed(const struct arm_work *work, int joint, double distance,
                                  double last)
{
    double acceleration = work->agility->joint_acceleration[joint], step = acceleration * work->dt;
    double most = lesser(work->ceilings->joint_speed[joint], last + step);
    if (most > 0 && distance < most * (most / acceleration + work->dt)) {
        double braking =
            braking_speed(greater(distance, 0), BRAKING_SHARE * acceleration, work->dt);
        /* A limit that was retuned out of reach is no reason to bend the stop that it caused. */
        bool out_of_reach = work->state->stop.lenient && (distance < 0 || braking < last - step);
        most = lesser(most, out_of_reach ? greater(last, braking) : braking);
    }
    return greater(most, last - step);
}

void arm_joint_bounds(const struct arm_work *work, struct polytope *bounds)
{
    const struct arm_model *model = work->model;
    const struct arm_motion *motion = &work->state->motion;
    for (int i = 0; i < model->chain.count; i++) {
        double position = motion->position[i], last = motion->velocity[i];
        double low = -joint_speed_allowed(work, i, position - model->min_position[i], -last);
        double high = joint_speed_allowed(work, i, model->max_position[i] - position, last);
        bounds->low[i] = clamp(bounds->low[i], low, high);
        bounds->high[i] = clamp(bounds->high[i], low, high);
    }
}
