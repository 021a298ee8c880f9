#include "engine/tick.h"
#include "model/admittance/glide.h"

void compliance_place(const struct axis_tick *tick, double position)
{
    admittance_place(&tick->axis->admittance, flush_tiny(position));
    tick->axis->signals.out.admittance.setpoint = (struct pva){flush_tiny(position), 0, 0};
}

static enum refusal why_not_reset(const struct axis_tick *tick)
{
    const struct axis *axis = tick->axis;
    bool disabled = !tick->plan->admittance.enable || axis->signals.in.admittance.disable;
    if (axis_is(axis, STATE_WAITING))
        return REFUSAL_NOT_STARTED;
    /* A reset that comes in one tick with run, or with the end of disable, finds the axis still. */
    bool was_still = axis->signals.out.state == STATE_IDLE || axis->admittance.pinned;
    if (!disabled && !was_still && !axis_is(axis, STATE_IDLE) && !axis_is(axis, STATE_FAULTED))
        return REFUSAL_MAY_BE_MOVING;
    return reference_is_known(tick) || tick->engine->offline ? REFUSAL_NONE : REFUSAL_NO_REFERENCE;
}

static void reset(const struct axis_tick *tick, const struct input_frame *frame)
{
    enum refusal why = why_not_reset(tick);
    if (why != REFUSAL_NONE) {
        axis_refuse(tick, EVENT_RESET, why);
        return;
    }
    double position = tick->axis->signals.in.admittance.reference.position;
    compliance_place(tick, position);
    tick->axis->admittance.spring_blocked = true;
    tick->axis->sensor.filters_started = false;
    canceller_restart(&tick->engine->histories[tick->index].canceller);

    for (int i = 0; i < tick->engine->config->axis_count; i++) {
        struct axis_tick follower = axis_tick(tick->engine, frame, i);
        if (follower.plan->leader == tick->index && !axis_is(follower.axis, STATE_WAITING))
            actuation_place(&follower, position, 0);
    }
}

/* The world's sensor has whichever sign makes the axis give way to the hand. */
static double world_reading(const struct axis_tick *tick, double hand_input)
{
    const struct axis *axis = tick->axis;
    /* What this tick will publish: between two samples, `next` lies in the future. */
    struct actuator_motion machine = axis->actuator.next;
    if (axis->actuator.ticks_to_sample > 0)
        machine = (struct actuator_motion){axis->signals.out.actuator.position,
                                           axis->signals.out.actuator.velocity};
    if (!tick->config->actuator.present)
        machine = (struct actuator_motion){axis->admittance.motion.position,
                                           axis->admittance.motion.setpoint_velocity};
    double sign = glide_gains(&axis->admittance.glide, &tick->plan->admittance.gains).force_sign;
    return copysign(1, sign) * world_step(&tick->plan->world,
                                          &tick->engine->histories[tick->index].world,
                                          machine.position, machine.velocity, hand_input);
}

/* A waiting axis has no setpoint yet, but a tare there must take the same load off. */
static double machine_position(const struct axis_tick *tick)
{
    if (!axis_is(tick->axis, STATE_WAITING))
        return tick->axis->admittance.motion.position;
    if (reference_is_known(tick) || isnan(tick->config->start_position))
        return tick->axis->signals.in.admittance.reference.position;
    return tick->config->start_position;
}

/* A force that nobody has written is no reading of 0, which an offset would turn into a push. */
static bool force_is_usable(const struct axis_tick *tick)
{
    return !(tick->axis->warnings & WARNING(BAD_FORCE)) &&
           (tick->plan->has_world || input_is_given(tick, SLOT(in.admittance.measured_torque)));
}

static double driver(const struct axis_tick *tick, int which)
{
    bool driven = tick->plan->driven & BIT(which);
    return driven ? engine_signal(tick->engine, tick->plan->drivers[which]) : 0;
}

static double sense_force(const struct axis_tick *tick)
{
    struct axis *axis = tick->axis;
    const struct sensor_model *sensor = &tick->plan->sensor;
    double *reading = &axis->signals.in.admittance.measured_torque;
    double load_input = sensor->load.driven ? driver(tick, LOAD_DRIVER) : machine_position(tick);
    if (tick->plan->has_world && !axis_is(axis, STATE_WAITING))
        *reading =
            clamp(*reading + world_reading(tick, driver(tick, HAND_DRIVER)), -LARGEST, LARGEST);
    if (tick->frame->events & EVENT_TARE)
        sensor_tare(sensor, &axis->sensor);

    axis->supervisor.calibrated_force =
        sensor_calibrate(sensor, &axis->sensor, *reading, force_is_usable(tick), load_input);
    double force = sensor_filter(sensor, &axis->sensor, axis->supervisor.calibrated_force);

    /* A reading too large to use counts as 0 for the model, but it is over any range. */
    double raw = input_peek(tick, SLOT(in.admittance.measured_torque));
    if (fabs(raw) > LARGEST)
        axis->supervisor.calibrated_force = clamp(raw, -NO_LIMIT, NO_LIMIT);
    return force;
}

static bool is_sane(const struct admittance_outputs *out)
{
    return fabs(out->setpoint.position) <= LARGEST && fabs(out->setpoint.velocity) <= LARGEST &&
           isfinite(out->setpoint.acceleration + out->acceleration_torque + out->mass +
                    out->damping + out->spring_reference);
}

static void prepare_step(const struct axis_tick *tick, const struct input_frame *frame,
                         struct batch_member *member)
{
    struct axis *axis = tick->axis;
    struct admittance_tick *step = &member->tick;
    inputs_take(tick, SLOT(in.admittance), SLOT(in.actuator), axis_is(axis, STATE_RUNNING));
    if (tick->frame->events & EVENT_RESET)
        reset(tick, frame);

    FOR_EACH_BIT (table, tick->plan->driven & low_bits(ADMITTANCE_TABLE_COUNT))
        step->drivers[table] = driver(tick, table);
    step->force = sense_force(tick);
    step->tracks_reference = tick->config->supervision.tracks_reference && reference_is_known(tick);
    step->noise = 0;
    if (tick->plan->canceller.enable)
        step->noise = canceller_step(&tick->engine->histories[tick->index].canceller,
                                     &tick->plan->canceller, step->force);
    if (canceller_is_gliding(&axis->admittance.canceller_glide))
        step->noise = canceller_glide_step(&axis->admittance.canceller_glide,
                                           &tick->engine->histories[tick->index].canceller,
                                           step->force, step->noise);
    /* Taking the estimate off a force that counts as 0 would make a force out of nothing. */
    if (axis->warnings & WARNING(BAD_FORCE))
        step->noise = 0;

    if (axis_is(axis, STATE_RUNNING))
        check_force_and_position(tick);
    step->running = axis_is(axis, STATE_RUNNING) && !(tick->frame->events & EVENT_BRAKE);
    step->waits_for_retune = axis_is(axis, STATE_RUNNING) && !step->running;
    if ((tick->frame->events & EVENT_BRAKE) && !admittance_is_stopping(&axis->admittance))
        admittance_stop(&tick->plan->admittance, &axis->admittance, tick->plan->stop_ticks);
    member->before = axis->admittance.motion;
}

/* Takes the tick back, and stops from the last sound motion instead. */
__attribute__((noinline)) static void redo_as_stop(const struct axis_tick *tick,
                                                   struct batch_member *member)
{
    tick->axis->admittance.motion = member->before;
    tick->axis->admittance.filters_started = false;
    axis_fault(tick, FAULT_NUMERIC, 0);
    member->tick.running = false;

    struct admittance_bank alone;
    struct admittance_job job = admittance_job_of(tick->config, tick->axis, &member->tick);
    admittance_bank_load(&alone, tick->engine->batches.kernel, &job, 1);
    admittance_bank_step(&alone);
}

static void check_step(const struct axis_tick *tick, struct batch_member *member)
{
    struct axis *axis = tick->axis;
    const struct supervision_params *supervision = &tick->config->supervision;
    if (member->tick.running && !is_sane(&axis->signals.out.admittance))
        redo_as_stop(tick, member);
    if (!axis_is(axis, STATE_WAITING))
        axis->warnings |= member->tick.warnings;
    if (member->tick.running && supervision->watches_oscillation &&
        oscillation_step(&supervision->oscillation, &axis->oscillation,
                         axis->admittance.motion.velocity, tick->plan->admittance.dt))
        axis_fault(tick, FAULT_OSCILLATION, 0);
}

void compliance_step(struct engine *engine, const struct input_frame *frame)
{
    uint64_t without_model = low_bits(engine->config->axis_count);
    for (int number = 0; number < engine->batches.count; number++) {
        struct batch *batch = &engine->batches.at[number];
        struct batch_member *member = batch->members;
        FOR_EACH_BIT (i, batch->axes) {
            struct axis_tick tick = axis_tick(engine, frame, i);
            prepare_step(&tick, frame, member++);
        }
        admittance_bank_step(&batch->bank);
        member = batch->members;
        FOR_EACH_BIT (i, batch->axes) {
            struct axis_tick tick = axis_tick(engine, frame, i);
            check_step(&tick, member++);
        }
        without_model &= ~batch->axes;
    }
    FOR_EACH_BIT (i, without_model) {
        struct axis_tick tick = axis_tick(engine, frame, i);
        FOR_EACH_BIT (command, tick.frame->events & (EVENT_RESET | EVENT_TARE))
            axis_refuse(&tick, BIT(command), REFUSAL_NO_ADMITTANCE);
    }
}
