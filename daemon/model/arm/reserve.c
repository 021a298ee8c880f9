#include "model/arm/reserve.h"

#include "model/arm/halt_check.h"
#include "model/arm/smoothing.h"
#include "schema/warning.h"

/* A halt is first planned with this share of the limits; the path's bends get the rest. */
#define USUAL_SHARE 0.8
#define TIGHT_SHARE 0.93
#define LONGER 1.3
/* The next step differs less from the halt's after a failure, and more after a pass. */
#define AFTER_FAILING 0.5
#define AFTER_PASSING 1.25
#define LEAST_SHARE_IN_MOTION 0.25
#define LEAST_SHARE_AT_REST 1e-3

/* A wall that a start or a retune has left the tool past lies just beyond it, and follows it in. */
static void find_leeways(struct arm_work *work)
{
    struct arm_motion *motion = &work->state->motion;
    for (int w = 0; w < work->model->wall_count; w++) {
        const struct arm_wall *wall = &work->model->walls[w];
        double past = vec3_dot(wall->outward, motion->pose.position) - wall->offset;
        double *leeway = &motion->leeways[w], needed = greater(past + AIMED_MARGIN, 0);
        *leeway = past > *leeway - HALT_MARGIN / 2 ? needed : lesser(*leeway, needed);
    }
}

static void find_start(const struct arm_work *work, const double *accelerations,
                       struct halt_start *start)
{
    const struct arm_motion *motion = &work->state->motion;
    for (int i = 0; i < work->count; i++) {
        start->acceleration[i] = accelerations[i];
        start->velocity[i] = motion->velocity[i] + accelerations[i] * work->dt;
    }
    start->twist = waypoint_after_tick(work, start->velocity, &start->at);
    start->tool_acceleration = screw_scale(work->rate, screw_sub(start->twist, motion->twist));
}

/* The tick that leads to `start`; the halt's check begins halfway through it. */
static bool step_holds(const struct arm_work *work, const struct arm_agility *agility,
                       const struct halt_start *start)
{
    const struct arm_motion *motion = &work->state->motion;
    struct screw change = screw_sub(start->tool_acceleration, motion->acceleration);
    for (int part = 0; part < SCREW_PARTS; part++)
        if (vec3_length(change.part[part]) > agility->jerk[part] * work->dt ||
            vec3_length(start->tool_acceleration.part[part]) > agility->acceleration[part])
            return false;
    for (int i = 0; i < work->count; i++) {
        double velocity = start->velocity[i], position = start->at.position[i];
        if (!(fabs(start->acceleration[i]) <= agility->joint_acceleration[i]) ||
            fabs(velocity) > greater(work->ceilings->joint_speed[i], fabs(motion->velocity[i])) ||
            (velocity > HALT_CREEP && position > work->model->max_position[i]) ||
            (velocity < -HALT_CREEP && position < work->model->min_position[i]))
            return false;
    }
    return true;
}

static enum halt_verdict try_halt(struct arm_work *work, const struct arm_agility *agility,
                                  const struct halt_start *start, int64_t ticks)
{
    struct arm_halt halt;
    halt_plan(work, start, ticks, &halt);
    enum halt_verdict verdict = halt_check(work, agility, start, &halt);
    if (verdict == HALT_HOLDS)
        work->state->motion.reserve = halt;
    return verdict;
}

static bool try_usual(struct arm_work *work, const struct arm_agility *agility,
                      const struct halt_start *start)
{
    return try_halt(work, agility, start, halt_ticks(work, agility, start, USUAL_SHARE)) ==
           HALT_HOLDS;
}

/* Three tries at most. The last is as long as what is left of the old halt, and so most like it. */
static bool renew(struct arm_work *work, const struct arm_agility *agility,
                  const struct halt_start *start)
{
    const struct arm_halt *old = &work->state->motion.reserve;
    int64_t usual = halt_ticks(work, agility, start, USUAL_SHARE), left = old->ticks - old->done;
    enum halt_verdict verdict = try_halt(work, agility, start, usual);
    if (verdict == HALT_HOLDS)
        return true;
    int64_t other = verdict == HALT_TOO_HARD ? (int64_t)(LONGER * (double)usual)
                                             : halt_ticks(work, agility, start, TIGHT_SHARE);
    return (other != usual && try_halt(work, agility, start, other) == HALT_HOLDS) ||
           (left >= HALT_FEWEST_TICKS && left != usual && left != other &&
            try_halt(work, agility, start, left) == HALT_HOLDS);
}

bool arm_find_reserve(struct arm_work *work)
{
    const struct arm_motion *motion = &work->state->motion;
    struct halt_start start = {.at.kinematics = motion->kinematics,
                               .twist = motion->twist,
                               .tool_acceleration = motion->acceleration};
    memcpy(start.at.position, motion->position, sizeof start.at.position);
    memcpy(start.velocity, motion->velocity, sizeof start.velocity);
    memcpy(start.acceleration, motion->joint_acceleration, sizeof start.acceleration);
    find_leeways(work);
    return try_usual(work, work->agility, &start);
}

/* Standing takes two ticks: one to lose the speed, and one to lose the acceleration. */
static bool can_stand(const struct arm_work *work)
{
    double accelerations[MAX_JOINTS];
    struct halt_start start = {0};
    for (int i = 0; i < work->count; i++)
        accelerations[i] = -work->state->motion.velocity[i] * work->rate;
    find_start(work, accelerations, &start);
    for (int part = 0; part < SCREW_PARTS; part++)
        if (vec3_length(start.tool_acceleration.part[part]) > work->agility->jerk[part] * work->dt)
            return false;
    return step_holds(work, work->agility, &start);
}

/* After a retune the old limits serve as well, until there is a halt within the new ones. */
static bool accepts(struct arm_work *work, const struct halt_start *start)
{
    struct arm_state *state = work->state;
    if (!state->motion.reserve.is_dated)
        return step_holds(work, work->agility, start) && renew(work, work->agility, start);
    if (step_holds(work, work->agility, start) && try_usual(work, work->agility, start))
        return true;
    if (!step_holds(work, &state->stop.agility, start) || !renew(work, &state->stop.agility, start))
        return false;
    state->motion.reserve.is_dated = true;
    return true;
}

void follower_step_with_reserve(struct follower *follower, struct screw aim, bool rests, double *x)
{
    struct arm_work *work = follower->work;
    struct arm_motion *motion = &work->state->motion;
    if (work->settles || (rests && can_stand(work))) {
        memset(x, 0, (size_t)work->count * sizeof *x);
        return;
    }

    double halting[MAX_JOINTS], accelerations[MAX_JOINTS], share = 1 - motion->doubt;
    struct halt_start start = {0};
    halt_next(work, &motion->reserve, x);
    for (int i = 0; i < work->count; i++)
        accelerations[i] = halting[i] = (x[i] - motion->velocity[i]) * work->rate;
    follower_smooth(follower, aim, accelerations);
    for (int i = 0; share < 1 && i < work->count; i++)
        accelerations[i] = blend(accelerations[i], halting[i], share);
    find_start(work, accelerations, &start);
    double leeways[MAX_WALLS];
    memcpy(leeways, motion->leeways, sizeof leeways);
    find_leeways(work);
    if (accepts(work, &start)) {
        memcpy(x, start.velocity, (size_t)work->count * sizeof *x);
        motion->doubt = 1 - lesser(AFTER_PASSING * share, 1);
    } else {
        /* The old halt may come back out as far as it was allowed to. */
        memcpy(motion->leeways, leeways, sizeof leeways);
        double least = is_at_rest(motion) ? LEAST_SHARE_AT_REST : LEAST_SHARE_IN_MOTION;
        motion->doubt = 1 - greater(AFTER_FAILING * share, lesser(least, share));
        motion->reserve.done += motion->reserve.done < motion->reserve.ticks;
        work->warnings |= WARNING(JERK_LIMIT);
    }
    for (int i = 0; i < work->count; i++) {
        double to = motion->position[i] + x[i] * work->dt;
        bool passes =
            x[i] > 0 ? to > work->model->max_position[i] : to < work->model->min_position[i];
        x[i] = passes && fabs(x[i]) < 10 * HALT_CREEP ? 0 : flush_tiny(x[i]);
    }
}
