#include "engine/axis/actuation.h"

_Static_assert(MAX_AXES <= ACTUATOR_MAX_JOBS, "all actuators go in one batch");

/* Of its travel: closer to its demand than this, an actuator has arrived. */
#define SETTLED_SHARE 1e-8

static struct range travel(const struct axis_tick *tick)
{
    const struct actuator_state *state = &tick->axis->actuator;
    struct range limits = {tick->plan->actuator.min, tick->plan->actuator.max};
    if (state->beyond == 0)
        return limits;
    return (struct range){lesser(limits.min, state->outer_limit),
                          greater(limits.max, state->outer_limit)};
}

static double within_travel(const struct axis_tick *tick, double position)
{
    struct range limits = travel(tick);
    return clamp(position, limits.min, limits.max);
}

void actuator_state_place(struct actuator_state *state, const struct actuator_coefficients *limits,
                          struct actuator_motion motion)
{
    state->next = motion;
    state->beyond = (motion.position > limits->max) - (motion.position < limits->min);
    state->outer_limit = state->beyond != 0 ? motion.position : 0;
}

void actuation_place(const struct axis_tick *tick, double position, double velocity)
{
    struct axis *axis = tick->axis;
    double rate_limit = tick->plan->actuator.rate_limit;
    velocity = clamp(velocity, -rate_limit, rate_limit);
    actuator_state_place(&axis->actuator, &tick->plan->actuator,
                         (struct actuator_motion){position, velocity});
    tick->signals->out.actuator = (struct pva){position, velocity, 0};
    tick->signals->in.actuator.demand = position;
}

void actuation_place_followers(const struct axis_tick *leader, const struct input_frame *frame)
{
    for (int i = 0; i < leader->common.engine->config->unit_count; i++) {
        if (!axis_config_of(leader->common.engine->units[i].config))
            continue;
        struct axis_tick follower = axis_tick(leader->common.engine, frame, i);
        if (follower.plan->leader == leader->common.index && !unit_is(follower.unit, STATE_WAITING))
            actuation_place(&follower, leader->axis->admittance.motion.position, 0);
    }
}

/* In a simulation that says nothing of the machine, initialPosition is all that does. */
static bool leader_is_at_machine(const struct axis_tick *tick, const struct input_frame *frame)
{
    if (tick->plan->leader < 0)
        return false;
    struct axis_tick leader = axis_tick(tick->common.engine, frame, tick->plan->leader);
    return !tick->common.engine->offline || reference_is_known(&leader.common) ||
           !isnan(leader.config->start_position);
}

void actuation_start(const struct axis_tick *tick, const struct input_frame *frame)
{
    const struct actuator_params *params = &tick->config->actuator.params;
    int slot = SLOT(in.actuator.demand);
    double position = params->initial_position, demand = input_peek(&tick->common, slot);
    if (isnan(position))
        position =
            (tick->config->unit.plan.connected & BIT(slot)) && fabs(demand) <= LARGEST ? demand : 0;
    position = clamp(position, tick->plan->actuator.min, tick->plan->actuator.max);
    actuation_place(tick, leader_is_at_machine(tick, frame) ? demand : position,
                    params->initial_velocity);
}

/* What it has given up of the way beyond a limit, it does not get back. */
static void draw_in(const struct axis_tick *tick)
{
    struct actuator_state *state = &tick->axis->actuator;
    double side = state->beyond;
    double needed = greater(side * state->next.position, side * tick->signals->in.actuator.demand);
    state->outer_limit = side * lesser(side * state->outer_limit, needed);
    if (side > 0 ? state->outer_limit <= tick->plan->actuator.max
                 : state->outer_limit >= tick->plan->actuator.min)
        state->beyond = state->outer_limit = 0;
}

static void begin_ramp(const struct axis_tick *tick)
{
    tick->axis->actuator.mode = ACTUATOR_RAMPS_DOWN;
    tick->axis->actuator.stop_ticks_left = tick->config->unit.plan.stop_ticks;
}

void actuation_stop(const struct axis_tick *tick)
{
    if (!tick->config->actuator.present)
        return;
    begin_ramp(tick);
    if (tick->plan->leader >= 0)
        tick->axis->actuator.mode = ACTUATOR_FOLLOWS_STOP;
}

static double settled_distance(const struct axis_tick *tick)
{
    return SETTLED_SHARE * lesser(tick->plan->actuator.max - tick->plan->actuator.min, 1);
}

static bool is_still(const struct axis_tick *tick)
{
    return fabs(tick->signals->out.actuator.velocity) <=
           settled_distance(tick) * tick->config->actuator.params.natural_frequency;
}

/*
 * A follower stays with its admittance setpoint until that rests, then has one more stopTime to
 * arrive. If it cannot, or the setpoint's own axis runs on, it ramps down like any other actuator.
 */
static void follow_stop(const struct axis_tick *tick)
{
    struct axis *axis = tick->axis;
    const struct axis *leader = engine_axis(tick->common.engine, tick->plan->leader);
    if (unit_is(&tick->common.engine->units[tick->plan->leader], STATE_RUNNING)) {
        begin_ramp(tick);
    } else if (!admittance_is_stopping(&leader->admittance)) {
        double target = within_travel(tick, leader->admittance.motion.position);
        bool arrived =
            fabs(target - tick->signals->out.actuator.position) <= settled_distance(tick);
        if ((arrived && is_still(tick)) || --axis->actuator.stop_ticks_left <= 0)
            begin_ramp(tick);
    }
}

static void ramp_down(const struct axis_tick *tick)
{
    struct actuator_state *state = &tick->axis->actuator;
    struct pva *out = &tick->signals->out.actuator;
    double dt = tick->common.engine->config->period;
    double ticks_left = (double)state->stop_ticks_left--;
    double velocity = is_still(tick) ? 0 : out->velocity * (ticks_left - 1) / ticks_left + 0.0;
    double free_position = out->position + dt * (out->velocity + velocity) / 2;
    double position = within_travel(tick, free_position);
    if (position != free_position)
        velocity = 0;

    *out = (struct pva){position, velocity, (velocity - out->velocity) / dt};
    state->next = (struct actuator_motion){position, velocity};
    if (velocity == 0) {
        state->mode = ACTUATOR_HOLDS;
        state->ticks_to_sample = 0;
    }
}

static double gliding_rate_limit(const struct axis_config *config,
                                 const struct actuator_state *state)
{
    if (isinf(config->actuator.params.rate_limit))
        return INFINITY;
    double remaining =
        state->glide_ticks_left ? (double)state->glide_ticks_left / (double)state->glide_ticks : 0;
    return blend(state->glide_rate_limit, config->actuator.params.rate_limit, remaining);
}

void actuation_retune(const struct axis_config *old, const struct axis_config *new,
                      struct actuator_state *state)
{
    double target = new->actuator.params.rate_limit;
    if (old->actuator.params.rate_limit == target)
        return;
    state->glide_rate_limit =
        lesser(gliding_rate_limit(old, state), greater(target, fabs(state->next.velocity)));
    state->glide_ticks = state->glide_ticks_left = new->unit.plan.retune_ticks;
}

/* A demand that nobody has written is no demand for 0. */
static void take_demand(const struct axis_tick *tick)
{
    int slot = SLOT(in.actuator.demand);
    if (inputs_are_given(&tick->common, BIT(slot)))
        inputs_take(&tick->common, slot, slot + 1, true);
}

static void warn_of_limits(const struct axis_tick *tick)
{
    double demand = tick->signals->in.actuator.demand, reachable = within_travel(tick, demand);
    if (reachable != demand)
        tick->unit->warnings |= WARNING(DEFLECTION_LIMIT);
    if (fabs(reachable - tick->signals->out.actuator.position) > tick->plan->actuator.error_limit)
        tick->unit->warnings |= WARNING(RATE_LIMIT);
}

/* Publishes the state before the update. False between two samples. */
static bool begin_sample(const struct axis_tick *tick)
{
    struct actuator_state *state = &tick->axis->actuator;
    struct pva *out = &tick->signals->out.actuator;
    if (state->ticks_to_sample > 0) {
        state->ticks_to_sample--;
        return false;
    }
    state->ticks_to_sample = tick->plan->sample_ticks - 1;
    *out = (struct pva){state->next.position, state->next.velocity,
                        (state->next.velocity - out->velocity) / tick->plan->sample_time};
    return true;
}

/* True if the axis has a sample to integrate. */
static bool step_axis(const struct axis_tick *tick)
{
    struct actuator_state *state = &tick->axis->actuator;
    if (state->mode == ACTUATOR_FOLLOWS_STOP)
        follow_stop(tick);
    if (state->mode == ACTUATOR_HOLDS) {
        /* A demand that went with its writer must not be resumed by the next one's run. */
        if (!inputs_are_given(&tick->common, BIT(SLOT(in.actuator.demand))))
            tick->signals->in.actuator.demand = state->next.position;
        tick->signals->out.actuator.acceleration = 0;
        return false;
    }
    if (state->mode == ACTUATOR_RAMPS_DOWN) {
        ramp_down(tick);
        return false;
    }
    take_demand(tick);
    if (state->beyond != 0)
        draw_in(tick);
    bool samples = begin_sample(tick);
    warn_of_limits(tick);
    return samples;
}

void actuation_step(struct engine *engine, const struct input_frame *frame, struct unit_span span)
{
    struct actuator_job jobs[MAX_AXES];
    struct actuator_coefficients gliding[MAX_AXES];
    int count = 0;

    for (int i = span.first; i < span.first + span.count; i++) {
        struct axis_tick tick = axis_tick(engine, frame, i);
        struct actuator_state *state = &tick.axis->actuator;
        if (!tick.config->actuator.present)
            continue;
        if (step_axis(&tick)) {
            jobs[count] = (struct actuator_job){&tick.plan->actuator,
                                                tick.signals->in.actuator.demand, &state->next};
            if (state->glide_ticks_left || state->beyond != 0) {
                struct actuator_params params = tick.config->actuator.params;
                params.rate_limit = gliding_rate_limit(tick.config, state);
                params.min_deflection = travel(&tick).min;
                params.max_deflection = travel(&tick).max;
                gliding[count] = tick.plan->actuator;
                actuator_set_limits(&gliding[count], &params);
                jobs[count].coefficients = &gliding[count];
            }
            count++;
        }
        state->glide_ticks_left -= state->glide_ticks_left > 0;
    }
    if (count)
        actuator_advance_batch(jobs, count);
}
