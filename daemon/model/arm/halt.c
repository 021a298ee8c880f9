#include "model/arm/halt.h"

#include "base/macros.h"
#include "model/spatial/symmetric.h"

#define LONGER 1.1
#define MOST_TRIALS 24
/* The nodes of a halt: the start, the two ticks before it, and those where it is bent. */
#define PAST_NODES 3
#define BENDS (HALT_TERMS - PAST_NODES + 1)
static const double bend_at[BENDS] = {0.2, 0.42, 0.66, 1};
/* Bending weighs each error against the room for it, in m or rad. */
#define JOINT_ROOM 0.02
#define LOCK_ROOM 1e-5
/* A much shorter halt lets a slip run out, as to undo it would take more jerk. In s. */
#define SHORT_HALT 0.1

/* The quartic's acceleration at u is by_speed·v/T + by_acceleration·a. */
static const struct {
    double by_speed, by_acceleration;
} probes[] = {{-0.4416, 0.6992}, {-1.26, 0.07}, {-1.5, -0.25}, {-1.3333, -0.3333}};

static bool is_within(struct vec3 value, double length)
{
    return vec3_dot(value, value) <= length * length;
}

/* For the plain quartic, as if the Jacobian stayed as it is. Its jerk is greatest at an end. */
static bool is_long_enough(const struct arm_work *work, const struct arm_agility *agility,
                           const struct halt_start *start, double share, double time)
{
    double rate = 1 / time;
    for (int part = 0; part < SCREW_PARTS; part++) {
        struct vec3 slowing = vec3_scale(rate, start->twist.part[part]);
        struct vec3 now = start->tool_acceleration.part[part];
        double change = share * agility->jerk[part] * time / 6;
        double most = greater(share * agility->acceleration[part], vec3_length(now));
        if (!is_within(vec3_step(slowing, 2. / 3, now), change) ||
            !is_within(vec3_step(slowing, 1. / 3, now), change))
            return false;
        for (int k = 0; k < COUNT_OF(probes); k++)
            if (!is_within(vec3_step(vec3_scale(probes[k].by_speed, slowing),
                                     probes[k].by_acceleration, now),
                           most))
                return false;
    }
    for (int i = 0; i < work->count; i++) {
        double slowing = rate * start->velocity[i], now = start->acceleration[i];
        double most = greater(share * agility->joint_acceleration[i], fabs(now));
        for (int k = 0; k < COUNT_OF(probes); k++)
            if (fabs(probes[k].by_speed * slowing + probes[k].by_acceleration * now) > most)
                return false;
    }
    return true;
}

int64_t halt_ticks(const struct arm_work *work, const struct arm_agility *agility,
                   const struct halt_start *start, double share)
{
    double time = HALT_FEWEST_TICKS * work->dt;
    for (int part = 0; part < SCREW_PARTS; part++) {
        double speed = vec3_length(start->twist.part[part]), jerk = agility->jerk[part];
        time = greater(time, greater(speed / agility->acceleration[part], sqrt(2 * speed / jerk)));
        time = greater(time, vec3_length(start->tool_acceleration.part[part]) / jerk);
    }
    for (int i = 0; i < work->count; i++)
        time = greater(time, fabs(start->velocity[i]) / agility->joint_acceleration[i]);
    for (int trial = 0; trial < MOST_TRIALS && !is_long_enough(work, agility, start, share, time);
         trial++)
        time *= LONGER;
    return (int64_t)lesser(ceil(time * work->rate), 1e15);
}

static double cube(double value)
{
    return value * value * value;
}

/* end + (1 - u)³·(slope·u - end), which is the lowest degree that will do. */
struct quartic {
    double end, slope;
};

static struct quartic quartic_from(double velocity, double acceleration, double dt, double step)
{
    double near = 1 / cube(1 + step), far = 1 / cube(1 + 2 * step);
    double last = -velocity * dt, before = (acceleration * dt - 2 * velocity) * dt;
    double end = (far * before - 2 * near * last) / (far - 2 * near + 1);
    return (struct quartic){end, (near * (end - last) - end) / step};
}

static double quartic_at(struct quartic quartic, double u)
{
    return quartic.end + cube(1 - u) * (quartic.slope * u - quartic.end);
}

/* What the bends have to keep straight, and how much each error weighs. */
struct guides {
    double joint_weights[MAX_JOINTS];
    struct screw slips[BENDS]; /* in the axes of the locks */
    int wall_count;
    struct guiding_wall {
        struct vec3 outward;
        double weight, ways[BENDS];
    } walls[MAX_WALLS];
};

static void find_guides(const struct arm_work *work, const struct halt_start *start, double step,
                        double ways[BENDS][MAX_JOINTS], struct guides *guides)
{
    const struct arm_model *model = work->model;
    double sweep = 0;
    for (int i = 0; i < work->count; i++) {
        double low = 0, high = 0;
        for (int k = 0; k < BENDS; k++) {
            low = lesser(low, ways[k][i]);
            high = greater(high, ways[k][i]);
        }
        double room = lesser(start->at.position[i] + low - model->min_position[i],
                             model->max_position[i] - start->at.position[i] - high);
        room = clamp(room - HALT_MARGIN, 1e-12, JOINT_ROOM);
        guides->joint_weights[i] = 1 / (room * room);
        sweep += high - low;
    }
    guides->wall_count = 0;
    for (int w = 0; w < model->wall_count; w++) {
        struct guiding_wall *wall = &guides->walls[guides->wall_count];
        wall->outward = model->walls[w].outward;
        struct quartic way =
            quartic_from(vec3_dot(wall->outward, start->twist.linear),
                         vec3_dot(wall->outward, start->tool_acceleration.linear), work->dt, step);
        double furthest = 0;
        for (int k = 0; k < BENDS; k++)
            furthest = greater(furthest, wall->ways[k] = quartic_at(way, bend_at[k]));
        double room = model->walls[w].offset -
                      vec3_dot(wall->outward, start->at.kinematics.tip.origin) - furthest -
                      HALT_MARGIN;
        wall->weight = 1 / (greater(room, LOCK_ROOM) * greater(room, LOCK_ROOM));
        /* A path strays from the straight one with the square of the joints' ways. */
        guides->wall_count += room < sweep * sweep / 2;
    }
}

static void find_slips(const struct arm_work *work, const struct halt_start *start, double step,
                       struct screw *slips)
{
    const struct arm_motion *motion = &work->state->motion;
    struct screw twist = start->twist, gain = start->tool_acceleration;
    if (motion->locks.in_tool_frame)
        gain.linear =
            vec3_sub(gain.linear, vec3_cross(motion->twist.angular, motion->twist.linear));
    twist = to_frame(motion, twist);
    gain = to_frame(motion, gain);
    double share = 1 / (1 + cube(work->dt / (step * SHORT_HALT)));
    FOR_EACH_BIT (i, (uint64_t)motion->locks.locked & 0x3f) {
        struct quartic slip = quartic_from(twist.at[i], gain.at[i], work->dt, step);
        for (int k = 0; k < BENDS; k++)
            slips[k].at[i] = share * quartic_at(slip, bend_at[k]);
    }
}

/* Least squares, one row at a time: row·x + error is to be 0. */
static void add_row(struct symmetric *matrix, double *x, const double *row, double error,
                    double weight)
{
    for (int i = 0; i < matrix->size; i++) {
        x[i] -= weight * row[i] * error;
        for (int j = 0; j <= i; j++)
            matrix->at[i][j] += weight * row[i] * row[j];
    }
}

/* Corrects each of the ways by one step of Newton's method. */
static void bend(const struct arm_work *work, const struct halt_start *start, int64_t ticks,
                 const struct guides *guides, double ways[BENDS][MAX_JOINTS])
{
    const struct arm_locks *locks = &work->state->motion.locks;
    struct waypoint at = start->at;
    const struct kinematics *there = &at.kinematics;
    struct screw slip = {0};
    for (int k = 0; k < BENDS; k++) {
        double row[MAX_JOINTS], x[MAX_JOINTS] = {0};
        struct transform last = there->tip;
        struct symmetric matrix;
        matrix.size = work->count;
        for (int i = 0; i < work->count; i++) {
            memset(matrix.at[i], 0, sizeof matrix.at[i]);
            matrix.at[i][i] = guides->joint_weights[i];
        }
        waypoint_move(work, &at, start->at.position, ways[k]);
        for (int w = 0; w < guides->wall_count; w++) {
            const struct guiding_wall *wall = &guides->walls[w];
            double way = vec3_dot(wall->outward,
                                  vec3_sub(there->tip.origin, start->at.kinematics.tip.origin));
            for (int i = 0; i < work->count; i++)
                row[i] = vec3_dot(wall->outward, there->jacobian[i].linear);
            add_row(&matrix, x, row, way - wall->ways[k], wall->weight);
        }
        double passed = (bend_at[k] - (k ? bend_at[k - 1] : 0)) * (double)ticks;
        slip = screw_add(slip, step_in_locks(locks, &last, &there->tip, passed));
        struct screw columns[MAX_JOINTS];
        for (int i = 0; i < work->count; i++)
            columns[i] = locks->in_tool_frame
                             ? screw_unrotate(&there->tip.rotation, there->jacobian[i])
                             : there->jacobian[i];
        FOR_EACH_BIT (direction, (uint64_t)locks->locked & 0x3f) {
            for (int i = 0; i < work->count; i++)
                row[i] = columns[i].at[direction];
            add_row(&matrix, x, row, slip.at[direction] - guides->slips[k].at[direction],
                    1 / (LOCK_ROOM * LOCK_ROOM));
        }
        symmetric_factor(&matrix, 1);
        symmetric_solve(&matrix, x);
        for (int i = 0; i < work->count; i++)
            ways[k][i] += x[i];
    }
}

/* Turns a polynomial's values at the nodes into its terms, by divided differences. */
static void interpolate(const double *nodes, int count, double terms[HALT_TERMS][MAX_JOINTS])
{
    for (int order = 1; order < HALT_TERMS; order++) {
        for (int k = HALT_TERMS - 1; k >= order; k--) {
            double inverse = 1 / (nodes[k] - nodes[k - order]);
            for (int i = 0; i < count; i++)
                terms[k][i] = (terms[k][i] - terms[k - 1][i]) * inverse;
        }
    }
    for (int node = HALT_TERMS - 2; node >= 0; node--)
        for (int k = node; k < HALT_TERMS - 1; k++)
            for (int i = 0; i < count; i++)
                terms[k][i] -= nodes[node] * terms[k + 1][i];
}

void halt_plan(const struct arm_work *work, const struct halt_start *start, int64_t ticks,
               struct arm_halt *halt)
{
    double step = 1 / (double)ticks, ways[BENDS][MAX_JOINTS], bent[BENDS][MAX_JOINTS];
    *halt = (struct arm_halt){.ticks = ticks};
    for (int i = 0; i < work->count; i++) {
        struct quartic way =
            quartic_from(start->velocity[i], start->acceleration[i], work->dt, step);
        halt->end[i] = way.end;
        halt->terms[0][i] = -way.end;
        halt->terms[1][i] = way.slope;
        for (int k = 0; k < BENDS; k++)
            bent[k][i] = ways[k][i] = quartic_at(way, bend_at[k]);
    }
    struct guides guides;
    find_guides(work, start, step, ways, &guides);
    if (!guides.wall_count && !work->state->motion.locks.locked)
        return;
    find_slips(work, start, step, guides.slips);
    bend(work, start, ticks, &guides, bent);

    double nodes[HALT_TERMS], more[HALT_TERMS][MAX_JOINTS];
    for (int k = 0; k < HALT_TERMS; k++) {
        int at = k - PAST_NODES;
        nodes[k] = at < 0 ? -k * step : bend_at[at];
        double inverse = 1 / cube(1 - nodes[k]);
        for (int i = 0; i < work->count; i++)
            more[k][i] = inverse * ((at < 0 ? 0 : bent[at][i] - ways[at][i]) -
                                    (bent[BENDS - 1][i] - ways[BENDS - 1][i]));
    }
    interpolate(nodes, work->count, more);
    for (int i = 0; i < work->count; i++) {
        halt->end[i] += bent[BENDS - 1][i] - ways[BENDS - 1][i];
        for (int k = 0; k < HALT_TERMS; k++)
            halt->terms[k][i] += more[k][i];
    }
}

void halt_at(const struct arm_work *work, const struct arm_halt *halt, double u,
             struct halt_point *point)
{
    double rate = work->rate / (double)halt->ticks, left = 1 - u;
    for (int i = 0; i < work->count; i++) {
        /* Taylor's terms at u, by Horner's rule; then times (left - du), thrice. */
        double t0 = 0, t1 = 0, t2 = 0, t3 = 0;
        UNROLLED
        for (int k = HALT_TERMS - 1; k >= 0; k--) {
            t3 = t3 * u + t2;
            t2 = t2 * u + t1;
            t1 = t1 * u + t0;
            t0 = t0 * u + halt->terms[k][i];
        }
        UNROLLED
        for (int k = 0; k < 3; k++) {
            t3 = t3 * left - t2;
            t2 = t2 * left - t1;
            t1 = t1 * left - t0;
            t0 = t0 * left;
        }
        point->way[i] = halt->end[i] + t0;
        point->velocity[i] = t1 * rate;
        point->acceleration[i] = t2 * (2 * rate * rate);
        point->jerk[i] = t3 * (6 * cube(rate));
    }
}

void halt_next(const struct arm_work *work, const struct arm_halt *halt, double *velocities)
{
    memset(velocities, 0, (size_t)work->count * sizeof *velocities);
    if (halt->done >= halt->ticks)
        return;
    struct halt_point from, to;
    halt_at(work, halt, (double)halt->done / (double)halt->ticks, &from);
    halt_at(work, halt, (double)(halt->done + 1) / (double)halt->ticks, &to);
    for (int i = 0; i < work->count; i++)
        velocities[i] = (to.way[i] - from.way[i]) * work->rate;
}
