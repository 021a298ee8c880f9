/*
 * The halt is sampled. Between two samples a value stays close to the cubic that their values and
 * slopes give, and that cubic lies between its four Bézier points. So those are what is checked,
 * and the margins cover the rest.
 */
#include "model/arm/halt_check.h"

#include "base/macros.h"
#include "model/spatial/dexterity.h"

#define SPANS 8
/* The shares of the limits that a sample may take. */
#define SPEED_SHARE 0.997
#define ACCELERATION_SHARE 0.99
#define JERK_SHARE 0.95
/* A halt may dent the stand-off to this share, or take the dexterity to the next one of its own. */
#define DENTED_SHARE 0.85
#define KEPT_DEXTERITY 0.97
/* How far a locked direction may be off, in m or rad. */
#define LOCK_TOLERANCE 1e-4
/* How much further it may go past a lock that it is past already, for rounding. */
#define LOCK_SLACK 1e-7

/* The Bézier points beside a sample lie this many seconds along its slope. */
struct reach {
    double back, ahead;
};

static double highest(double value, double slope, struct reach reach)
{
    return value + greater(-reach.back * slope, reach.ahead * slope);
}

static bool stays_within(struct vec3 value, struct vec3 slope, struct reach reach, double length)
{
    struct vec3 back = vec3_step(value, -reach.back, slope);
    struct vec3 ahead = vec3_step(value, reach.ahead, slope);
    return greater(vec3_dot(back, back), vec3_dot(ahead, ahead)) <= length * length;
}

static enum halt_verdict check_joints(const struct arm_work *work,
                                      const struct arm_agility *agility,
                                      const struct halt_start *start,
                                      const struct halt_point *point, struct reach reach)
{
    const struct arm_motion *motion = &work->state->motion;
    for (int i = 0; i < work->count; i++) {
        double fastest =
            greater(SPEED_SHARE * work->ceilings->joint_speed[i], fabs(motion->velocity[i]));
        for (int sign = -1; sign <= 1; sign += 2) {
            double end = sign < 0 ? -work->model->min_position[i] : work->model->max_position[i];
            double velocity = sign * point->velocity[i], gain = sign * point->acceleration[i];
            bool is_at_end = sign * motion->position[i] > end - HALT_MARGIN;
            if (!(highest(gain, sign * point->jerk[i], reach) <=
                  ACCELERATION_SHARE * agility->joint_acceleration[i]))
                return HALT_TOO_HARD;
            if (highest(velocity, gain, reach) > (is_at_end ? HALT_CREEP : fastest))
                return HALT_TOO_FAR;
            if (!is_at_end && highest(sign * (start->at.position[i] + point->way[i]), velocity,
                                      reach) > end - HALT_MARGIN)
                return HALT_TOO_FAR;
        }
    }
    return HALT_HOLDS;
}

struct tool_rates {
    struct screw twist, acceleration, jerk;
};

/* How fast a joint's axis changes on a link that has this twist. */
static inline struct screw carried(struct screw twist, struct screw axis)
{
    return screw_of(
        vec3_add(vec3_cross(twist.angular, axis.linear), vec3_cross(twist.linear, axis.angular)),
        vec3_cross(twist.angular, axis.angular));
}

/* Link by link, at the point in space where the tool point is; then for the point that moves. */
static struct tool_rates tool_rates_at(const struct screw *jacobian, int count,
                                       const struct halt_point *point)
{
    struct screw twist = {0}, gain = {0}, jerk = {0};
    for (int i = 0; i < count; i++) {
        struct screw axis = jacobian[i], turning = carried(twist, axis);
        struct screw curving = screw_add(carried(gain, axis), carried(twist, turning));
        jerk =
            screw_step(screw_step(jerk, point->jerk[i], axis), 2 * point->acceleration[i], turning);
        jerk = screw_step(jerk, point->velocity[i], curving);
        gain =
            screw_step(screw_step(gain, point->acceleration[i], axis), point->velocity[i], turning);
        twist = screw_step(twist, point->velocity[i], axis);
    }
    gain.linear = vec3_add(gain.linear, vec3_cross(twist.angular, twist.linear));
    jerk.linear = vec3_add(vec3_step(jerk.linear, 2, vec3_cross(gain.angular, twist.linear)),
                           vec3_cross(twist.angular, gain.linear));
    return (struct tool_rates){twist, gain, jerk};
}

static struct tool_rates pose_rates_at(const struct halt_point *point)
{
    struct tool_rates rates;
    memcpy(rates.twist.at, point->velocity, sizeof rates.twist);
    memcpy(rates.acceleration.at, point->acceleration, sizeof rates.acceleration);
    memcpy(rates.jerk.at, point->jerk, sizeof rates.jerk);
    return rates;
}

static enum halt_verdict check_tool(const struct arm_work *work, const struct arm_agility *agility,
                                    struct vec3 position, const struct tool_rates *rates,
                                    struct reach reach)
{
    const struct arm_motion *motion = &work->state->motion;
    for (int part = 0; part < SCREW_PARTS; part++) {
        struct vec3 gain = rates->acceleration.part[part], jerk = rates->jerk.part[part];
        if (vec3_length(jerk) > JERK_SHARE * agility->jerk[part])
            return HALT_TOO_HARD;
        if (!stays_within(gain, jerk, reach, ACCELERATION_SHARE * agility->acceleration[part]))
            return HALT_TOO_HARD;
        if (!stays_within(rates->twist.part[part], gain, reach,
                          greater(SPEED_SHARE * work->ceilings->speed[part],
                                  vec3_length(motion->twist.part[part]))))
            return HALT_TOO_FAR;
    }
    for (int w = 0; w < work->model->wall_count; w++) {
        const struct arm_wall *wall = &work->model->walls[w];
        if (highest(vec3_dot(wall->outward, position), vec3_dot(wall->outward, rates->twist.linear),
                    reach) > wall->offset + motion->leeways[w] - HALT_MARGIN)
            return HALT_TOO_FAR;
    }
    return HALT_HOLDS;
}

/* The jerk's slope is not known, but its mean is. That gives a parabola, and its middle point. */
static bool keeps_jerk_between(const struct arm_agility *agility, const struct tool_rates *from,
                               const struct tool_rates *to, double span)
{
    struct screw middle =
        screw_sub(screw_scale(3 / span, screw_sub(to->acceleration, from->acceleration)),
                  screw_add(from->jerk, to->jerk));
    return vec3_length(middle.linear) <= JERK_SHARE * agility->jerk[LINEAR] &&
           vec3_length(middle.angular) <= JERK_SHARE * agility->jerk[ANGULAR];
}

static bool keeps_locks(const struct arm_motion *motion, struct screw error)
{
    FOR_EACH_BIT (i, (uint64_t)motion->locks.locked & 0x3f)
        if (fabs(error.at[i]) >
            greater(LOCK_TOLERANCE, fabs(motion->lock_error.at[i]) + LOCK_SLACK))
            return false;
    return true;
}

static bool keeps_stand_off(const struct arm_work *work, const struct screw *jacobian)
{
    double now = work->state->motion.dexterity, stand_off = work->gains->stand_off;
    if (!heeds_stand_off(stand_off, now))
        return true;
    struct dexterity there;
    dexterity_measure(&there, jacobian, work->count, work->model->dexterity_lever);
    return there.value >= lesser(DENTED_SHARE * stand_off, KEPT_DEXTERITY * now);
}

/* As a difference, since that reaches back to before the first sample. */
static void find_first_jerk(const struct arm_work *work, const struct halt_start *start,
                            const struct arm_halt *halt, double *jerk)
{
    halt_next(work, halt, jerk);
    for (int i = 0; i < work->count; i++)
        jerk[i] =
            ((jerk[i] - start->velocity[i]) * work->rate - start->acceleration[i]) * work->rate;
}

enum halt_verdict halt_check(const struct arm_work *work, const struct arm_agility *agility,
                             const struct halt_start *start, const struct arm_halt *halt)
{
    const struct arm_motion *motion = &work->state->motion;
    /* The first third difference is centred half a tick before the start. */
    double first = -0.5 / (double)halt->ticks;
    double span = ((double)halt->ticks + 0.5) * work->dt / SPANS;
    struct screw lock_error = motion->lock_error;
    struct tool_rates last = {0};
    struct waypoint at = start->at;
    const struct kinematics *there = &at.kinematics;
    for (int k = 0; k <= SPANS; k++) {
        struct reach reach = {k > 0 ? span / 3 : 0, k < SPANS ? span / 3 : 0};
        struct halt_point point;
        halt_at(work, halt, first + (1 - first) * k / SPANS, &point);
        if (k == 0)
            find_first_jerk(work, start, halt, point.jerk);
        enum halt_verdict verdict = check_joints(work, agility, start, &point, reach);
        if (verdict != HALT_HOLDS)
            return verdict;

        struct transform before = there->tip;
        waypoint_move(work, &at, start->at.position, point.way);
        struct tool_rates rates = work->model->chain.count
                                      ? tool_rates_at(there->jacobian, work->count, &point)
                                      : pose_rates_at(&point);
        verdict = check_tool(work, agility, there->tip.origin, &rates, reach);
        if (verdict != HALT_HOLDS)
            return verdict;
        if (k > 0 && !keeps_jerk_between(agility, &last, &rates, span))
            return HALT_TOO_HARD;
        last = rates;

        lock_error = screw_sub(lock_error, step_in_locks(&motion->locks, &before, &there->tip,
                                                         k ? span * work->rate : -0.5));
        if (!keeps_locks(motion, lock_error) ||
            (k > 0 && k % 2 == 0 && !keeps_stand_off(work, there->jacobian)))
            return HALT_TOO_FAR;
    }
    return HALT_HOLDS;
}
