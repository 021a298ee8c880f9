#include "model/admittance/scalar/step.h"

#include "model/admittance/glide.h"
#include "model/admittance/scalar/limits.h"
#include "model/admittance/scalar/modes.h"
#include "model/stabilizer.h"
#include "schema/warning.h"

struct coefficients {
    double M, K;
};

/* A filter starts at its first input, and again after a retune, whose glide bridges the gap. */
static double filter_share(const struct admittance_job *job, enum admittance_filter which)
{
    const struct admittance_state *state = job->state;
    double share = job->model->filter_shares[which];
    if (!state->filters_started)
        return 1;
    if (which == ACCELERATION_FILTER)
        return glide_acceleration_share(&state->glide, share);
    return state->glide.unmeasured ? 1 : share;
}

static double lowpass(const struct admittance_job *job, enum admittance_filter which, double input)
{
    return lowpass_step(&job->state->filtered[which], filter_share(job, which), input);
}

/* Bends the new tuning's M, D, K and push-back towards those that the retune found. */
static void glide_coefficients(struct equation *equation, struct coefficients *now)
{
    const struct admittance_job *job = equation->job;
    struct admittance_glide *glide = &job->state->glide;
    double remaining = glide_remaining(glide), push_back = scalar_push_back(job, equation->x).value;
    if (glide->unmeasured) {
        const struct admittance_outputs *last = job->outputs;
        glide->mass = carry_between(last->mass, now->M);
        glide->damping = carry_between(last->damping, scalar_damping(equation, equation->v).value);
        glide->stiffness = carry_between(last->stiffness, now->K);
        glide_measure_push_back(glide, job->state->push_back, push_back);
    }
    now->M = carry_apply(glide->mass, remaining, now->M);
    now->K = carry_apply(glide->stiffness, remaining, now->K);
    equation->damper.scale *= 1 - remaining * glide->damping.shrink;
    equation->damper.extra = remaining * glide->damping.extra;
    equation->spring.bias = glide_push_back(glide, push_back);
}

/* Ahead of a glide, which starts from coefficients that have all this in them. */
static void add_damping(struct equation *equation, struct coefficients *now)
{
    struct admittance_contact *contact = &equation->job->tick->contact;
    contact->tuned_damping = scalar_damping(equation, equation->v).value;
    if (contact->added_damping == 0)
        return;
    struct stabilizer_factors factors = stabilizer_factors(
        &(struct stabilizer_state){.added = contact->added_damping}, contact->tuned_damping);
    contact->added_damping = (factors.damping - 1) * contact->tuned_damping;
    now->M *= factors.mass;
    equation->damper.scale *= factors.damping;
    double limit = equation->gains.damper_limit;
    equation->gains.damper_limit =
        greater(factors.damping * limit, limit + contact->added_damping * fabs(equation->v));
}

static void find_coefficients(struct equation *equation)
{
    const struct admittance_job *job = equation->job;
    const struct admittance_inputs *in = job->inputs;
    double P = greater(scalar_table(job, POSITION_COEFFICIENT_TABLE, equation->x).value,
                       POSITION_COEFFICIENT_FLOOR);
    double V = scalar_velocity_coefficient(job, equation->v).value;

    /* M = max(mass table P V externalMassFactor, 1e-5) */
    double mass = scalar_table(job, MASS_TABLE, in->virtual_mass).value * P * V * in->mass_factor;
    mass = lowpass(job, MASS_FILTER, lowpass(job, MASS_TABLE_FILTER, mass));
    warn_if(job, mass < MASS_FLOOR, WARNING(MASS_FLOOR));

    /* D = damping table externalDampingFactor P V, at a velocity that is still to be solved for */
    equation->damper.factor = in->damping_factor;
    equation->damper.scale = P;
    equation->damper.share = filter_share(job, DAMPING_TABLE_FILTER);
    if (equation->damper.share != 1)
        equation->damper.base = job->state->filtered[DAMPING_TABLE_FILTER];

    /* K = stiffness table */
    double stiffness = greater(scalar_table(job, STIFFNESS_TABLE, equation->deflection).value, 0);

    struct coefficients now = {.M = greater(mass, MASS_FLOOR),
                               .K = lowpass(job, STIFFNESS_TABLE_FILTER, stiffness)};
    add_damping(equation, &now);
    if (job->state->glide.ticks_left)
        glide_coefficients(equation, &now);
    equation->mass = (1 - equation->gains.mass_correction) * now.M;
    equation->spring.stiffness = job->state->spring_connected ? now.K : 0;
    job->outputs->mass = now.M;
    job->outputs->stiffness = now.K;
}

/* s deadZone(force). Here and below, adding 0 turns a -0 into 0. */
static double signed_force(const struct equation *equation, double force)
{
    const struct admittance_job *job = equation->job;
    struct dead_zone zone = {equation->gains.dead_zone, job->model->subtracts_dead_zone};
    double passed = dead_zone_pass(zone, force);
    if (job->state->glide.ticks_left)
        passed = glide_dead_zone(&job->state->glide, force, passed);
    return equation->gains.force_sign * passed + 0.0;
}

/* F = s deadZone(sensedForce - noise) + feed-forward, and the mass-correction term with it */
static void find_force(struct equation *equation)
{
    const struct admittance_job *job = equation->job;
    const struct admittance_gains *gains = &equation->gains;
    double sensed = job->tick->force, noise = job->tick->noise;
    double push = signed_force(equation, sensed - noise);
    equation->force = push + gains->feed_forward_gain * job->inputs->feed_forward_torque +
                      gains->mass_correction * job->outputs->mass * job->inputs->input.acceleration;

    job->outputs->sensed_force = sensed;
    job->outputs->noise_correction = noise != 0 ? push - signed_force(equation, sensed) : 0;
    if (job->state->glide.ticks_left)
        job->state->glide.zone.force = sensed - noise;
}

/* Moves the setpoint, in whichever mode applies. True if the model is enabled. */
static bool move(const struct equation *equation)
{
    const struct admittance_job *job = equation->job;
    struct admittance_state *state = job->state;
    bool running = job->tick->running, stopping = admittance_is_stopping(state);
    state->catching_up = state->catching_up && running && job->tick->tracks_reference;
    bool enabled = job->model->enable && job->inputs->disable == 0 && !state->catching_up;
    state->jog_withheld = job->tick->waits_for_retune != 0;
    if (!running || (!stopping && !enabled))
        state->jog_ease_ticks_left = 0;

    if (stopping)
        scalar_ramp_down(equation);
    else if (running && enabled)
        scalar_move_freely(equation);
    else if (running)
        scalar_stay_disabled(equation);
    return enabled;
}

/* The forces at the new position and velocity. Unless they are `acting`, they read 0. */
static void publish_forces(const struct equation *equation, bool acting)
{
    const struct admittance_job *job = equation->job;
    struct admittance_state *state = job->state;
    struct admittance_outputs *out = job->outputs;
    double x = state->motion.position, v = state->motion.velocity;
    double spring_limit = equation->gains.spring_limit, damper_limit = equation->gains.damper_limit;
    out->damping = scalar_damping(equation, v).value;
    state->filtered[DAMPING_TABLE_FILTER] = flush_tiny(scalar_filtered_damping(equation, v));
    state->push_back = equation->spring.bias + scalar_push_back(job, x).value;

    double drag = out->damping * v;
    double pull = equation->spring.stiffness * (x - state->motion.anchor) + state->push_back;
    out->damper_force = acting ? clamp(drag, -damper_limit, damper_limit) + 0.0 : 0;
    out->spring_force = acting ? clamp(pull, -spring_limit, spring_limit) + 0.0 : 0;
    out->output_torque = out->spring_force + out->damper_force;
    out->acceleration_torque = equation->force - out->output_torque + 0.0;
    warn_if(job, acting && fabs(drag) > damper_limit, WARNING(DAMPER_LIMIT));
    warn_if(job, acting && fabs(pull) > spring_limit, WARNING(SPRING_LIMIT));
}

static void drag_loose_anchor(struct admittance_state *state)
{
    if (!state->spring_connected)
        state->motion.anchor = state->motion.position;
}

void admittance_step_scalar(const struct admittance_job *job)
{
    struct admittance_state *state = job->state;
    struct admittance_motion *motion = &state->motion;
    struct admittance_outputs *out = job->outputs;
    job->tick->warnings = 0;

    bool asks_for_spring = job->inputs->connect_spring != 0;
    state->spring_blocked = asks_for_spring && state->spring_blocked;
    state->spring_connected = asks_for_spring && !state->spring_blocked;
    drag_loose_anchor(state);

    const struct admittance_gains *gains = &job->model->gains;
    struct equation equation = {
        .job = job,
        .gains = state->glide.ticks_left ? glide_gains(&state->glide, gains) : *gains,
        .dt = job->model->dt,
        .x = motion->position,
        .v = motion->velocity,
        .deflection = motion->position - motion->anchor,
        .jog = motion->jog,
    };
    find_coefficients(&equation);
    find_force(&equation);

    double velocity_before = motion->setpoint_velocity;
    bool enabled = move(&equation);
    drag_loose_anchor(state);

    /* A held axis gives no force, or its loaded spring would drive the next of a chain for ever. */
    bool held =
        !job->tick->running && !admittance_is_stopping(state) && !job->tick->waits_for_retune;
    publish_forces(&equation, enabled && !held && job->inputs->disable_dynamics == 0);
    double acceleration = (motion->setpoint_velocity - velocity_before) / equation.dt;
    out->setpoint = (struct pva){motion->position, motion->setpoint_velocity,
                                 lowpass(job, ACCELERATION_FILTER, acceleration)};
    out->spring_reference = motion->anchor;
    out->spring_connected = (double)state->spring_connected;
    out->enabled = enabled;

    state->filters_started = true;
    state->glide.unmeasured = false;
    if (state->glide.ticks_left)
        state->glide.ticks_left--;
}
