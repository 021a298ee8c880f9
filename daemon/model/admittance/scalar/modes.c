#include "model/admittance/scalar/modes.h"

#include "model/admittance/glide.h"
#include "model/admittance/scalar/limits.h"
#include "model/admittance/scalar/smooth.h"
#include "model/admittance/scalar/solve.h"
#include "schema/warning.h"

/* To keep (n - 1)/n with n ticks left is a straight line to zero. */
static double share_kept(int64_t ticks_left)
{
    return ticks_left ? ((double)ticks_left - 1) / (double)ticks_left : 0;
}

static struct range allowing_for_glide(struct admittance_state *state, struct range speeds)
{
    if (!state->glide.ticks_left)
        return speeds;
    return glide_velocity_range(&state->glide, speeds, state->motion.setpoint_velocity);
}

static struct range speeds_here(const struct equation *equation)
{
    const struct admittance_contact *contact = &equation->job->tick->contact;
    struct range speeds = scalar_tapered_velocity(equation, equation->x);
    if (contact->slow_negative > 0)
        speeds.min =
            greater(speeds.min, (1 - contact->slow_negative) * equation->gains.velocity.min);
    if (contact->slow_positive > 0)
        speeds.max =
            lesser(speeds.max, (1 - contact->slow_positive) * equation->gains.velocity.max);
    return allowing_for_glide(equation->job->state, speeds);
}

/* At rest on an end of travel, with the net force outward. */
static bool is_pressed_on_end(const struct equation *equation)
{
    struct range travel = equation->job->model->position;
    double limit = equation->gains.spring_limit;
    double net = equation->force - clamp(scalar_spring_at_start(equation), -limit, limit);
    return equation->v == 0 && equation->jog == 0 && equation->job->inputs->input.velocity == 0 &&
           ((equation->x >= travel.max && net > 0) || (equation->x <= travel.min && net < 0));
}

/* (1 - massCorrection) M dv/dt = torqueLimiter(accelerationTorque) */
static void move_by_force(const struct equation *equation, struct wish *wish)
{
    if (is_pressed_on_end(equation)) {
        wish->velocity = wish->mean_velocity = 0;
        return;
    }
    struct solution step = scalar_solve(equation);
    struct range torque = equation->job->model->torque;
    double per_force = equation->dt / equation->mass;
    double change = (step.w - equation->v) / step.theta;
    double allowed = clamp(change, torque.min * per_force, torque.max * per_force);
    warn_if(equation->job, allowed != change, WARNING(TORQUE_LIMITER));

    wish->velocity = equation->v + allowed;
    wish->mean_velocity = allowed == change ? step.w : equation->v + step.theta * allowed;
    wish->theta = step.theta;
}

/* A jog that a retune has set free grows in a straight line. Giving it up is never delayed. */
static double eased_jog(struct admittance_state *state, double asked, struct range speeds)
{
    double target = within(asked, speeds);
    double missing = target - within(state->motion.jog, zero_to(target));
    if (!state->jog_ease_ticks_left || missing == 0) {
        state->jog_ease_ticks_left = 0;
        return asked;
    }
    return target - share_kept(state->jog_ease_ticks_left--) * missing;
}

static void advance(const struct equation *equation, struct range speeds, const struct wish *wish)
{
    const struct admittance_job *job = equation->job;
    if (job->model->max_jerk > 0)
        smooth_advance(equation, speeds, wish, job->tick->contact.moved_by_force);
    else
        scalar_advance(job, speeds, wish);
}

/* The mass takes over what is left of the jog. The anchor comes along, or it would pull back. */
static void press(const struct equation *equation, struct range speeds, struct wish *wish)
{
    struct admittance_state *state = equation->job->state;
    double deflection = state->motion.position - state->motion.anchor;
    state->motion.velocity += state->motion.jog;
    state->motion.jog = state->smooth.jog = wish->jog = 0;
    wish->velocity = wish->mean_velocity = equation->job->tick->contact.velocity;
    advance(equation, speeds, wish);
    state->motion.anchor = state->motion.position - deflection;
}

void scalar_move_freely(const struct equation *equation)
{
    struct admittance_state *state = equation->job->state;
    const struct admittance_inputs *in = equation->job->inputs;
    if (state->absorbs_offset)
        state->motion.offset_taken = in->input.position;
    state->absorbs_offset = state->pinned = false;

    struct range speeds = speeds_here(equation);
    struct wish wish = {.velocity = in->reference.velocity,
                        .mean_velocity = in->reference.velocity,
                        .theta = 1,
                        .jog = eased_jog(state, in->input.velocity, speeds),
                        .offset = in->input.position,
                        .offset_rate = {-INFINITY, INFINITY},
                        .jog_excess_kept = share_kept(state->glide.ticks_left)};
    struct admittance_contact *contact = &equation->job->tick->contact;
    contact->moved_by_force = in->disable_dynamics == 0 && !contact->presses;
    if (contact->moved_by_force)
        move_by_force(equation, &wish);
    if (contact->presses)
        press(equation, speeds, &wish);
    else
        advance(equation, speeds, &wish);
}

/* Sets the velocity setpoint, and leaves the position where it is. */
static void pin(struct admittance_motion *motion, double velocity)
{
    motion->velocity = motion->setpoint_velocity = velocity + 0.0;
    motion->jog = motion->offset_rate = 0;
}

/* The anchor comes along, or the spring would pull the machine back as it is enabled. */
static void track_reference(const struct equation *equation)
{
    struct admittance_state *state = equation->job->state;
    struct range limits = equation->gains.velocity;
    double target = equation->job->inputs->reference.position, gap = target - equation->x;
    double step = clamp(gap, limits.min * equation->dt, limits.max * equation->dt);
    state->catching_up = step != gap;
    state->motion.position = state->catching_up ? equation->x + step : target;
    state->motion.anchor += step;
    state->absorbs_offset = true;
}

void scalar_stay_disabled(const struct equation *equation)
{
    const struct admittance_job *job = equation->job;
    double asked = job->inputs->reference.velocity;
    struct range speeds = allowing_for_glide(job->state, equation->gains.velocity);
    job->state->pinned = true;
    job->state->smooth = (struct admittance_smooth){0};
    pin(&job->state->motion, within(asked, speeds));
    warn_if(job, job->state->motion.velocity != asked, WARNING(VELOCITY_LIMIT));
    if (job->tick->tracks_reference)
        track_reference(equation);
}

/* Mass and jog slow down as one: if a limit cut the jog alone, their sum could speed up. */
static void slow_down(const struct equation *equation, double keep)
{
    const struct admittance_job *job = equation->job;
    struct admittance_motion *motion = &job->state->motion;
    double offset_rate = keep * motion->offset_rate;
    motion->velocity = motion->setpoint_velocity;
    motion->jog = 0;
    struct wish wish = {.velocity = keep * motion->velocity,
                        .mean_velocity = (1 + keep) / 2 * motion->velocity,
                        .theta = 0.5,
                        .offset =
                            offset_rate != 0 ? job->inputs->input.position : motion->offset_taken,
                        .offset_rate = zero_to(offset_rate)};
    scalar_advance(job, speeds_here(equation), &wish);
    if (scalar_is_at_end(job))
        return;
    motion->jog = keep * equation->jog;
    motion->velocity -= motion->jog;
    motion->anchor += equation->dt * (equation->jog + motion->jog) / 2;
}

void scalar_ramp_down(const struct equation *equation)
{
    struct admittance_state *state = equation->job->state;
    if (equation->job->model->max_jerk > 0 && !state->pinned) {
        smooth_ramp_down(equation, speeds_here(equation));
        return;
    }
    double keep = share_kept(state->stop_ticks_left);
    if (state->pinned)
        pin(&state->motion, keep * equation->v);
    else
        slow_down(equation, keep);
    if (--state->stop_ticks_left == 0)
        pin(&state->motion, 0);
}
