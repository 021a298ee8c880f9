#include "engine/tick.h"

void compliance_place(const struct axis_tick *tick, double position)
{
    admittance_place(&tick->axis->admittance, flush_tiny(position));
    tick->axis->signals.out.admittance.setpoint = (struct pva){flush_tiny(position), 0, 0};
}

/* With no reference at all, the position that the drive last confirmed is the best there is. */
static bool resets_to_drive(const struct axis_tick *tick)
{
    return (tick->frame->events & EVENT_DRIVE_KNOWN) && !reference_is_in_use(tick);
}

bool engine_has_reset_to_reference(struct engine *engine, const struct input_frame *frame, int axis)
{
    struct axis_tick tick = axis_tick(engine, frame, axis);
    return (tick.frame->events & EVENT_RESET) && !resets_to_drive(&tick) &&
           tick.axis->refusals[__builtin_ctz(EVENT_RESET)] == REFUSAL_NONE;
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
    if (resets_to_drive(tick) || tick->engine->offline)
        return REFUSAL_NONE;
    if (!reference_is_known(tick))
        return REFUSAL_NO_REFERENCE;
    return input_is_live(tick, SLOT(in.admittance.reference.position)) ? REFUSAL_NONE
                                                                       : REFUSAL_REFERENCE_SILENT;
}

static void reset(const struct axis_tick *tick, const struct input_frame *frame)
{
    enum refusal why = why_not_reset(tick);
    if (why != REFUSAL_NONE) {
        axis_refuse(tick, EVENT_RESET, why);
        return;
    }
    compliance_place(tick, resets_to_drive(tick)
                               ? tick->frame->drive_position
                               : tick->axis->signals.in.admittance.reference.position);
    tick->axis->admittance.spring_blocked = true;
    tick->axis->sensor.filters_started = false;
    canceller_restart(&tick->engine->histories[tick->index].canceller);
    actuation_place_followers(tick, frame);
}

/* An actuator alone has no reference, so it can be reset only to a polled drive. */
static void reset_actuator(const struct axis_tick *tick)
{
    if (!(tick->frame->events & EVENT_DRIVE_KNOWN))
        axis_refuse(tick, EVENT_RESET, REFUSAL_NO_ADMITTANCE);
    else if (!axis_is(tick->axis, STATE_IDLE) && !axis_is(tick->axis, STATE_FAULTED))
        axis_refuse(tick, EVENT_RESET, REFUSAL_MAY_BE_MOVING);
    else
        actuation_place(tick, tick->frame->drive_position, 0);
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
    axis->start.reference_has_moved |= axis->signals.in.admittance.reference.position != 0;
    if (tick->frame->events & EVENT_RESET)
        reset(tick, frame);
    /* The end of disable is a start too. */
    if (axis->admittance.pinned && axis_is(axis, STATE_RUNNING) && tick->plan->admittance.enable &&
        !axis->signals.in.admittance.disable && !tick->config->supervision.tracks_reference)
        start_at_reference(tick, frame);

    FOR_EACH_BIT (table, tick->plan->driven & low_bits(ADMITTANCE_TABLE_COUNT))
        step->drivers[table] = table_input(tick, table);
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
    bool brakes = tick->frame->events & EVENT_BRAKE;
    step->running = axis_is(axis, STATE_RUNNING) && !brakes && !axis->sensor.tare_ticks_left;
    step->waits_for_retune = axis_is(axis, STATE_RUNNING) && brakes;
    if (brakes && !admittance_is_stopping(&axis->admittance))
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
        if (tick.frame->events & EVENT_RESET)
            reset_actuator(&tick);
        if (tick.frame->events & EVENT_TARE)
            axis_refuse(&tick, EVENT_TARE, REFUSAL_NO_ADMITTANCE);
    }
}
