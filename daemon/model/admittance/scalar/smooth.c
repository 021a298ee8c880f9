#include "model/admittance/scalar/smooth.h"

#include "model/admittance/jerk.h"
#include "schema/warning.h"

/* In m, or of the position if that is larger: a difference that only rounding has made. */
#define ROUNDING 1e-12

/*
 * The jog and the offset each keep to the limits on their own, so that neither loads the virtual
 * mass. Then the sum of all three does, and the mass takes up the difference.
 */
struct parts {
    struct jerk_step jog, offset, whole;
};

static struct jerk_limits limits_here(const struct admittance_job *job, struct range speeds)
{
    return admittance_jerk_limits(job->model, job->state->motion.position, speeds);
}

static struct jerk_motion jog_motion(const struct admittance_state *state)
{
    return (struct jerk_motion){state->motion.jog, state->smooth.jog};
}

static struct jerk_motion offset_motion(const struct admittance_state *state)
{
    return (struct jerk_motion){state->motion.offset_rate, state->smooth.offset};
}

static struct jerk_motion whole_motion(const struct admittance_state *state)
{
    return (struct jerk_motion){state->motion.setpoint_velocity, state->smooth.whole};
}

/* No harder than can be eased off by the time that the velocity has changed by `gap`. */
static double without_overshoot(const struct jerk_limits *limits, double change, double gap)
{
    double most = jerk_reach(limits, greater(fabs(gap), fabs(change)));
    return clamp(change / limits->dt, -most, most);
}

/*
 * A spring's force would outrun the jerk limit, and the lag would keep it swinging for ever. So the
 * mass passes its point of rest no faster than a swing whose own jerk is well within the limit.
 */
static double tamed_by_spring(const struct equation *equation, const struct jerk_limits *limits,
                              double damping, double wanted)
{
    const struct admittance_smooth *smooth = &equation->job->state->smooth;
    double K = equation->spring.stiffness + scalar_push_back(equation->job, equation->x).slope;
    if (!(K > TINY) || fabs(equation->force) >= equation->gains.spring_limit)
        return wanted;
    double to_rest = (equation->force - scalar_spring_at_start(equation)) / K;
    double side = copysign(1, to_rest), slowness = damping / (2 * K);
    double passing = limits->jerk / 2 * greater(equation->mass / K, slowness * slowness);
    double excess = equation->v - side * lesser(passing, NO_LIMIT);

    double now = smooth->whole - smooth->jog - smooth->offset, step = limits->jerk * limits->dt;
    double next = clamp(wanted, now - step, now + step);
    struct jerk_motion then = {excess + next * limits->dt, next};
    if (jerk_stop_distance(limits, then, side) <= fabs(to_rest))
        return wanted;
    return side * lesser(side * wanted, side * jerk_reach(limits, -excess));
}

static double forced_acceleration(const struct equation *equation, const struct jerk_limits *limits,
                                  double change)
{
    double spring_limit = equation->gains.spring_limit;
    double push =
        equation->force - clamp(scalar_spring_at_start(equation), -spring_limit, spring_limit);
    double damping = scalar_damping(equation, equation->v).value;
    bool settles = damping > TINY && fabs(push) <= equation->gains.damper_limit;
    double gap = settles ? push / damping - equation->v : NO_LIMIT;
    return tamed_by_spring(equation, limits, damping, without_overshoot(limits, change, gap));
}

/* It stops at its goal as it would at an end of travel. */
static struct jerk_step follow_offset(struct admittance_state *state, struct jerk_limits limits,
                                      double offset)
{
    struct range room = {lesser(limits.room.min, 0), greater(limits.room.max, 0)};
    double pending = scalar_offset_pending(&state->motion, offset, room);
    if (fabs(pending) <= ROUNDING * greater(fabs(offset), 1)) {
        state->motion.offset_taken = offset;
        pending = 0;
    }
    limits.room =
        (struct range){pending < 0 ? pending : room.min, pending > 0 ? pending : room.max};
    double change = pending / (4 * limits.dt) - state->motion.offset_rate;
    return jerk_advance(&limits, offset_motion(state), jerk_reach(&limits, change));
}

static void warn_of_limits(const struct admittance_job *job, const struct jerk_step *step)
{
    bool stands = step->motion.velocity == 0;
    warn_if(job, step->meets_travel && stands, WARNING(POSITION_LIMIT));
    warn_if(job, step->meets_travel ? !stands : step->meets_speed, WARNING(VELOCITY_LIMIT));
    warn_if(job, step->meets_acceleration, WARNING(ACCELERATION_LIMIT));
    warn_if(job, step->meets_jerk, WARNING(JERK_LIMIT));
}

static void take_step(const struct admittance_job *job, struct parts step)
{
    struct admittance_motion *motion = &job->state->motion;
    double from = motion->position, unlimited = flush_tiny(from + step.whole.distance);
    motion->position = clamp(unlimited, lesser(job->model->position.min, from),
                             greater(job->model->position.max, from));
    /* The travel holds even for a motion that began too fast for it, as after disable. */
    if (fabs(motion->position - unlimited) > ROUNDING * greater(fabs(from), 1))
        step = (struct parts){0};

    motion->setpoint_velocity = step.whole.motion.velocity;
    motion->jog = step.jog.motion.velocity;
    motion->offset_rate = step.offset.motion.velocity;
    motion->velocity = flush_tiny(motion->setpoint_velocity - motion->jog - motion->offset_rate);
    motion->offset_taken += step.offset.distance;
    motion->anchor += step.jog.distance + step.offset.distance;
    job->state->smooth =
        (struct admittance_smooth){step.whole.motion.acceleration, step.jog.motion.acceleration,
                                   step.offset.motion.acceleration};
    warn_of_limits(job, &step.jog);
    warn_of_limits(job, &step.whole);
    warn_if(job, scalar_is_at_end(job), WARNING(POSITION_LIMIT));
}

void smooth_advance(const struct equation *equation, struct range speeds, const struct wish *wish,
                    bool by_force)
{
    struct admittance_state *state = equation->job->state;
    struct jerk_limits limits = limits_here(equation->job, speeds);
    double change = wish->velocity - state->motion.velocity;
    double wanted =
        by_force ? forced_acceleration(equation, &limits, change) : jerk_reach(&limits, change);

    struct parts step = {
        .jog = jerk_advance(&limits, jog_motion(state),
                            jerk_reach(&limits, wish->jog - state->motion.jog)),
        .offset = follow_offset(state, limits, wish->offset),
    };
    wanted += step.jog.motion.acceleration + step.offset.motion.acceleration;
    step.whole = jerk_advance(&limits, whole_motion(state), wanted);
    take_step(equation->job, step);
}

static struct jerk_step slow_down(const struct jerk_limits *limits, struct jerk_motion motion,
                                  int64_t ticks_left)
{
    double change = -motion.velocity / (double)ticks_left;
    return jerk_advance(limits, motion, without_overshoot(limits, change, motion.velocity));
}

void smooth_ramp_down(const struct equation *equation, struct range speeds)
{
    struct admittance_state *state = equation->job->state;
    struct jerk_limits limits = limits_here(equation->job, speeds);
    int64_t ticks_left = state->stop_ticks_left;
    struct parts step = {slow_down(&limits, jog_motion(state), ticks_left),
                         slow_down(&limits, offset_motion(state), ticks_left),
                         slow_down(&limits, whole_motion(state), ticks_left)};
    bool rests = step.whole.motion.velocity == 0 && step.whole.motion.acceleration == 0;
    take_step(equation->job, rests ? (struct parts){0} : step);
    state->stop_ticks_left = rests ? 0 : ticks_left - (ticks_left > 1);
}
