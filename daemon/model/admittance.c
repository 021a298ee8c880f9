#include "model/admittance.h"

#include "model/admittance_glide.h"
#include "model/admittance_solve.h"
#include "schema/warning.h"

/* What the parts of one tick share. */
struct work {
    const struct admittance_model *model;
    struct admittance_state *state;
    const struct admittance_tick *tick;
    const struct admittance_gains *gains;
    double remaining; /* of a glide */
    double mass, stiffness;
    struct step_problem problem;
    uint32_t warnings;
};

static double table_input(const struct work *work, enum admittance_table table, double usual)
{
    return work->model->tables[table].driven ? work->tick->drivers[table] : usual;
}

static inline double table_at(const struct work *work, enum admittance_table table, double usual)
{
    return lookup_sample(&work->model->tables[table], &work->tick->marks->tables[table],
                         table_input(work, table, usual))
        .value;
}

/* A filter starts at its first input, and again after a retune, whose glide bridges the gap. */
static double filter_share(const struct work *work, enum admittance_filter filter)
{
    bool restarts = !work->state->filters_started ||
                    (work->state->glide.unmeasured && filter != ACCELERATION_FILTER);
    return restarts ? 1 : work->model->filter_shares[filter];
}

static double filter(struct work *work, enum admittance_filter which, double input)
{
    return lowpass_step(&work->state->filtered[which], filter_share(work, which), input);
}

/* The tables that velocity drives stay functions, so that the step can solve for them. */
static struct damper build_damper(const struct work *work, double position_factor,
                                  double velocity_factor)
{
    const struct lookup *table = &work->model->tables[DAMPING_TABLE];
    const struct lookup *coefficient = &work->model->tables[VELOCITY_COEFFICIENT_TABLE];
    double share = filter_share(work, DAMPING_TABLE_FILTER);
    double filtered = work->state->filtered[DAMPING_TABLE_FILTER];
    double factor = work->tick->inputs->damping_factor;

    struct damper damper = {
        .scale = position_factor, .limit = work->gains->damper_limit, .marks = work->tick->marks};
    if (table->varies && !table->driven) {
        damper.table = table;
        damper.share = share * factor;
        damper.base = (1 - share) * filtered;
    } else {
        damper.base = lowpass_step(&filtered, share, factor * table_at(work, DAMPING_TABLE, 0));
    }
    if (coefficient->varies && !coefficient->driven)
        damper.coefficient = coefficient;
    else
        damper.scale *= velocity_factor;
    return damper;
}

static void apply_glide(struct work *work, const struct admittance_outputs *last)
{
    struct admittance_glide *glide = &work->state->glide;
    struct step_problem *problem = &work->problem;
    if (glide->unmeasured) {
        double damping = damper_coefficient(&problem->damper, problem->velocity).value;
        glide->mass = carry_between(last->mass, work->mass);
        glide->damping = carry_between(last->damping, damping);
        glide->stiffness = carry_between(last->stiffness, work->stiffness);
        glide->push_back =
            work->state->push_back - spring_push_back(&problem->spring, problem->position).value;
    }
    work->mass = carry_apply(glide->mass, work->remaining, work->mass);
    work->stiffness = carry_apply(glide->stiffness, work->remaining, work->stiffness);
    problem->damper.scale *= 1 - work->remaining * glide->damping.shrink;
    problem->damper.extra = work->remaining * glide->damping.extra;
    problem->spring.bias = work->remaining * glide->push_back;
}

static void find_coefficients(struct work *work, const struct admittance_outputs *last)
{
    const struct admittance_motion *motion = &work->state->motion;
    const struct admittance_inputs *inputs = work->tick->inputs;
    const struct lookup *push_back = &work->model->tables[PUSH_BACK_TABLE];
    double deflection = motion->position - motion->anchor;

    double position_factor = greater(table_at(work, POSITION_COEFFICIENT_TABLE, motion->position),
                                     POSITION_COEFFICIENT_FLOOR);
    double velocity_factor = greater(table_at(work, VELOCITY_COEFFICIENT_TABLE, motion->velocity),
                                     VELOCITY_COEFFICIENT_FLOOR);
    double mass = table_at(work, MASS_TABLE, inputs->virtual_mass) * position_factor *
                  velocity_factor * inputs->mass_factor;
    mass = filter(work, MASS_FILTER, filter(work, MASS_TABLE_FILTER, mass));
    if (mass < MASS_FLOOR)
        work->warnings |= WARNING(MASS_FLOOR);
    work->mass = greater(mass, MASS_FLOOR);
    work->stiffness = filter(work, STIFFNESS_TABLE_FILTER,
                             greater(table_at(work, STIFFNESS_TABLE, deflection), 0));

    work->problem = (struct step_problem){
        .dt = work->model->dt,
        .velocity = motion->velocity,
        .deflection = deflection,
        .position = table_input(work, PUSH_BACK_TABLE, motion->position),
        .follow = !push_back->driven,
        .jog = motion->jog,
        .damper = build_damper(work, position_factor, velocity_factor),
        .spring = {.limit = work->gains->spring_limit,
                   .push_back = push_back->count ? push_back : NULL,
                   .travel = work->model->position,
                   .marks = work->tick->marks},
    };
    if (work->remaining > 0)
        apply_glide(work, last);
    work->problem.mass = (1 - work->gains->mass_correction) * work->mass;
    work->problem.spring.stiffness = work->state->spring_connected ? work->stiffness : 0;
}

static double past_dead_zone(double force, double width, bool subtracts)
{
    if (fabs(force) < width)
        return 0;
    return subtracts ? force - copysign(width, force) : force;
}

static double signed_force(const struct work *work, double force)
{
    const struct fading_zone *old = &work->state->glide.zone;
    double passed = past_dead_zone(force, work->gains->dead_zone, work->model->subtracts_dead_zone);
    if (work->remaining > 0)
        passed = blend(past_dead_zone(force, old->width, old->subtracts), passed,
                       work->remaining * old->share);
    return work->gains->force_sign * passed + 0.0;
}

static void find_force(struct work *work, struct admittance_outputs *outputs)
{
    const struct admittance_tick *tick = work->tick;
    double push = signed_force(work, tick->force - tick->noise);
    outputs->sensed_force = tick->force;
    outputs->noise_correction = tick->noise != 0 ? push - signed_force(work, tick->force) : 0;
    work->problem.force =
        push + work->gains->feed_forward_gain * tick->inputs->feed_forward_torque +
        work->gains->mass_correction * work->mass * tick->inputs->input.acceleration;
}

static void connect_spring(struct admittance_state *state, bool requested)
{
    if (!requested)
        state->spring_blocked = false;
    state->spring_connected = requested && !state->spring_blocked;
    if (!state->spring_connected)
        state->motion.anchor = state->motion.position;
}

static struct range allow_for_glide(struct work *work, struct range velocity)
{
    struct admittance_state *state = work->state;
    if (work->remaining == 0)
        return velocity;
    return glide_velocity_range(&state->glide, velocity, state->motion.setpoint_velocity);
}

static struct range velocity_range(struct work *work)
{
    return allow_for_glide(work, motion_velocity_range(work->model, work->tick->marks,
                                                       work->gains->velocity,
                                                       work->state->motion.position,
                                                       table_input(work, TAPER_TABLE, 0)));
}

static void move_by_force(struct work *work, struct motion_wish *wish)
{
    const struct step_problem *problem = &work->problem;
    struct step_solution step = admittance_solve(problem);
    double change = (step.mean_velocity - problem->velocity) / step.theta;
    double per_force = problem->dt / problem->mass;
    double allowed =
        clamp(change, work->model->torque.min * per_force, work->model->torque.max * per_force);
    if (allowed != change) {
        work->warnings |= WARNING(TORQUE_LIMITER);
        step.mean_velocity = problem->velocity + step.theta * allowed;
    }
    wish->velocity = problem->velocity + allowed;
    wish->mean_velocity = step.mean_velocity;
    wish->theta = step.theta;
}

static void move_freely(struct work *work)
{
    const struct admittance_inputs *inputs = work->tick->inputs;
    struct admittance_state *state = work->state;
    if (state->absorbs_offset)
        state->motion.offset_taken = inputs->input.position;
    state->absorbs_offset = state->pinned = false;

    struct motion_wish wish = {.velocity = inputs->reference.velocity,
                               .mean_velocity = inputs->reference.velocity,
                               .theta = 1,
                               .jog = inputs->input.velocity,
                               .offset = inputs->input.position,
                               .offset_rate = {-INFINITY, INFINITY}};
    if (state->glide.ticks_left)
        wish.jog_excess_kept = 1 - 1 / (double)state->glide.ticks_left;
    if (!inputs->disable_dynamics)
        move_by_force(work, &wish);
    work->warnings |= motion_advance(&state->motion, work->model, velocity_range(work), &wish);
}

/* The anchor comes along, or the spring would pull the machine back as it is enabled. */
static void track_reference(struct work *work)
{
    struct admittance_state *state = work->state;
    double dt = work->model->dt, target = work->tick->inputs->reference.position;
    double gap = target - state->motion.position;
    double step = clamp(gap, work->gains->velocity.min * dt, work->gains->velocity.max * dt);
    state->catching_up = step != gap;
    state->motion.position = state->catching_up ? state->motion.position + step : target;
    state->motion.anchor += step;
    state->absorbs_offset = true;
}

static void stay_disabled(struct work *work)
{
    work->state->pinned = true;
    work->warnings |= motion_pin(&work->state->motion, allow_for_glide(work, work->gains->velocity),
                                 work->tick->inputs->reference.velocity);
    if (work->tick->tracks_reference)
        track_reference(work);
}

/* Mass and jog slow down as one: if a limit cut the jog alone, their sum could speed up. */
static void slow_down(struct work *work, double keep)
{
    struct admittance_motion *motion = &work->state->motion;
    double jog = motion->jog, offset_rate = keep * motion->offset_rate;
    motion->velocity = motion->setpoint_velocity;
    motion->jog = 0;
    struct motion_wish wish = {.velocity = keep * motion->velocity,
                               .mean_velocity = (1 + keep) / 2 * motion->velocity,
                               .theta = 0.5,
                               .offset = offset_rate != 0 ? work->tick->inputs->input.position
                                                          : motion->offset_taken,
                               .offset_rate = {lesser(offset_rate, 0), greater(offset_rate, 0)}};
    work->warnings |= motion_advance(motion, work->model, velocity_range(work), &wish);

    if (!(work->warnings & WARNING(POSITION_LIMIT))) {
        motion->jog = keep * jog;
        motion->velocity -= motion->jog;
        motion->anchor += work->model->dt * (jog + motion->jog) / 2;
    }
}

/* Each tick keeps (n - 1)/n of what is left, which is a straight line to zero. */
static void ramp_down(struct work *work)
{
    struct admittance_state *state = work->state;
    double keep = (double)(state->stop_ticks_left - 1) / (double)state->stop_ticks_left;
    struct range any = {-INFINITY, INFINITY};

    if (state->pinned)
        motion_pin(&state->motion, any, keep * state->motion.velocity);
    else
        slow_down(work, keep);
    if (--state->stop_ticks_left == 0)
        motion_pin(&state->motion, any, 0);
}

static double limit_force(struct work *work, double force, double limit, uint32_t warning)
{
    if (fabs(force) > limit)
        work->warnings |= warning;
    return clamp(force, -limit, limit) + 0.0;
}

static void publish_forces(struct work *work, bool acting, struct admittance_outputs *outputs)
{
    struct admittance_state *state = work->state;
    const struct admittance_motion *motion = &state->motion;
    const struct spring *spring = &work->problem.spring;

    outputs->mass = work->mass;
    outputs->stiffness = work->stiffness;
    outputs->damping = damper_coefficient(&work->problem.damper, motion->velocity).value;
    filter(work, DAMPING_TABLE_FILTER,
           work->tick->inputs->damping_factor * table_at(work, DAMPING_TABLE, motion->velocity));
    state->push_back =
        spring->bias +
        spring_push_back(spring, table_input(work, PUSH_BACK_TABLE, motion->position)).value;

    outputs->spring_force = outputs->damper_force = 0;
    if (acting) {
        double pull = spring->stiffness * (motion->position - motion->anchor) + state->push_back;
        outputs->spring_force = limit_force(work, pull, spring->limit, WARNING(SPRING_LIMIT));
        outputs->damper_force = limit_force(work, outputs->damping * motion->velocity,
                                            work->gains->damper_limit, WARNING(DAMPER_LIMIT));
    }
    outputs->output_torque = outputs->spring_force + outputs->damper_force;
    outputs->acceleration_torque = work->problem.force - outputs->output_torque + 0.0;
}

uint32_t admittance_step(const struct admittance_model *model, struct admittance_state *state,
                         const struct admittance_tick *tick, struct admittance_outputs *outputs)
{
    struct work work;
    work.model = model;
    work.state = state;
    work.tick = tick;
    work.gains = &model->gains;
    work.warnings = 0;
    work.remaining = glide_remaining(&state->glide);
    struct admittance_gains gliding;
    if (work.remaining > 0) {
        gliding = glide_gains(&state->glide, &model->gains);
        work.gains = &gliding;
    }

    connect_spring(state, tick->inputs->connect_spring);
    find_coefficients(&work, outputs);
    find_force(&work, outputs);

    struct admittance_motion *motion = &state->motion;
    double velocity_before = motion->setpoint_velocity;
    state->catching_up &= tick->running && tick->tracks_reference;
    bool enabled = model->enable && !tick->inputs->disable && !state->catching_up;
    if (admittance_is_stopping(state))
        ramp_down(&work);
    else if (tick->running && enabled)
        move_freely(&work);
    else if (tick->running)
        stay_disabled(&work);
    if (!state->spring_connected)
        motion->anchor = motion->position;

    /* A held axis gives no force, or its loaded spring would drive the next of a chain for ever. */
    bool held = !tick->running && !admittance_is_stopping(state);
    publish_forces(&work, enabled && !held && !tick->inputs->disable_dynamics, outputs);
    double acceleration = (motion->setpoint_velocity - velocity_before) / model->dt;
    outputs->setpoint = (struct pva){motion->position, motion->setpoint_velocity,
                                     filter(&work, ACCELERATION_FILTER, acceleration)};
    outputs->spring_reference = motion->anchor;
    outputs->spring_connected = (double)state->spring_connected;
    outputs->enabled = enabled;

    state->filters_started = true;
    state->glide.unmeasured = false;
    state->glide.ticks_left -= state->glide.ticks_left > 0;
    return work.warnings;
}

void admittance_place(struct admittance_state *state, double position)
{
    *state = (struct admittance_state){.motion = {.position = position, .anchor = position},
                                       .absorbs_offset = true};
}

static double ticks_to_brake(const struct admittance_model *model, double velocity)
{
    double braking = velocity > 0 ? model->acceleration.min : model->acceleration.max;
    return lesser(ceil(fabs(velocity / (braking * model->dt))), LARGEST);
}

void admittance_stop(const struct admittance_model *model, struct admittance_state *state,
                     int64_t ticks)
{
    const struct admittance_motion *motion = &state->motion;
    if (motion->velocity == 0 && motion->jog == 0 && motion->offset_rate == 0) {
        state->stop_ticks_left = 0;
        return;
    }
    if (admittance_is_stopping(state) && state->stop_ticks_left < ticks)
        ticks = state->stop_ticks_left;
    double needed = ticks_to_brake(model, motion->setpoint_velocity);
    state->stop_ticks_left = (int64_t)greater(greater((double)ticks, needed), 1);
}
