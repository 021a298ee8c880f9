#include "engine/axis/compliance.h"

#include "engine/axis/contact.h"
#include "engine/axis/placing.h"
#include "engine/axis/sensing.h"
#include "model/admittance/scalar/step.h"

static double following_error(const struct axis_tick *tick)
{
    return tick->axis->admittance.motion.position - tick->signals->in.admittance.reference.position;
}

/* A reference that has turned bad keeps its last good value, so it cannot end the supervision. */
bool compliance_lags_too_far(const struct axis_tick *tick)
{
    return exceeds(following_error(tick), tick->config->unit.supervision.max_following_error) &&
           ((tick->common.frame->given & tick->config->unit.plan.whereabouts) ||
            reference_is_known(&tick->common));
}

/* Before the step, so that the offending input moves nothing. */
static void check_force_and_position(const struct axis_tick *tick)
{
    double force = tick->unit->supervisor.calibrated_force;
    if (exceeds(force, tick->config->unit.supervision.max_force))
        unit_fault(&tick->common, FAULT_FORCE, force);

    /* A disabled machine is free to be moved. */
    if (compliance_lags_too_far(tick) && tick->plan->admittance.enable &&
        !tick->signals->in.admittance.disable && !tick->axis->admittance.catching_up)
        unit_fault(&tick->common, FAULT_FOLLOWING_ERROR, following_error(tick));
}

/* Whoever speaks after a silence may know nothing of the offset, and must not undo it. */
static void forget_offset(const struct axis_tick *tick)
{
    int source = tick->config->unit.plan.routes[SLOT(in.admittance.input.position)].source;
    if (!unit_is(tick->unit, STATE_WAITING) && !source_is_live(&tick->common, source))
        tick->axis->admittance.absorbs_offset = true;
}

static bool is_sane(const struct admittance_outputs *out)
{
    return fabs(out->setpoint.position) <= LARGEST && fabs(out->setpoint.velocity) <= LARGEST &&
           isfinite(out->setpoint.acceleration + out->acceleration_torque + out->mass +
                    out->damping + out->spring_reference);
}

/* True if the axis needs the contact step, and so cannot be stepped in its lane. */
static bool prepare_step(const struct axis_tick *tick, const struct input_frame *frame,
                         struct batch_member *member)
{
    struct axis *axis = tick->axis;
    struct admittance_tick *step = &member->tick;
    inputs_take(&tick->common, SLOT(in.admittance), SLOT(in.actuator),
                unit_is(tick->unit, STATE_RUNNING));
    if (!unit_is(tick->unit, STATE_RUNNING))
        forget_offset(tick);
    if (unit_is_told(&tick->common, COMMAND_RESET))
        axis_reset(tick, frame);
    /* The end of disable is a start too. */
    if (axis->admittance.pinned && unit_is(tick->unit, STATE_RUNNING) &&
        tick->plan->admittance.enable && !tick->signals->in.admittance.disable &&
        !tick->config->tracks_reference)
        axis_take_reference(tick, frame);

    FOR_EACH_BIT (table, tick->plan->driven & low_bits(ADMITTANCE_TABLE_COUNT))
        step->drivers[table] = table_input(tick, table);
    bool is_alone = contact_is_in_use(tick);
    if (is_alone)
        contact_take_inputs(tick);
    step->force = sense_force(tick);
    step->tracks_reference = tick->config->tracks_reference && reference_is_known(&tick->common);
    step->noise = 0;
    if (tick->plan->canceller.enable)
        step->noise =
            canceller_step(&tick->axis->history->canceller, &tick->plan->canceller, step->force);
    if (canceller_is_gliding(&axis->admittance.canceller_glide))
        step->noise =
            canceller_glide_step(&axis->admittance.canceller_glide, &tick->axis->history->canceller,
                                 step->force, step->noise);
    /* Taking the estimate off a force that counts as 0 would make a force out of nothing. */
    if (tick->unit->warnings & WARNING(BAD_FORCE))
        step->noise = 0;

    if (unit_is(tick->unit, STATE_RUNNING))
        check_force_and_position(tick);
    bool brakes = unit_must_brake(&tick->common);
    step->running = unit_is(tick->unit, STATE_RUNNING) && !brakes && !axis->sensor.tare_ticks_left;
    step->waits_for_retune = unit_is(tick->unit, STATE_RUNNING) && brakes;
    if (brakes && !admittance_is_stopping(&axis->admittance))
        admittance_stop(&tick->plan->admittance, &axis->admittance,
                        tick->config->unit.plan.stop_ticks);
    member->before = axis->admittance.motion;
    return is_alone;
}

static void step_scalar(const struct axis_tick *tick, struct batch_member *member)
{
    struct admittance_job job = admittance_job_of(tick->config, tick->axis, &member->tick);
    admittance_step_scalar(&job);
}

/* Steps the lanes in `alone` one by one, and the rest in the bank. */
__attribute__((noinline)) static void step_apart(struct engine *engine,
                                                 const struct input_frame *frame,
                                                 struct batch *batch, unsigned alone)
{
    if (alone != batch->left_out)
        batch_load(batch, engine, alone);
    if (count_bits(alone) < batch->count)
        admittance_bank_step(&batch->bank);
    FOR_EACH_BIT (lane, alone) {
        struct axis_tick tick = axis_tick(engine, frame, batch->units[lane]);
        struct batch_member *member = &batch->members[lane];
        contact_prepare_step(&tick, &member->tick);
        step_scalar(&tick, member);
        contact_finish_step(&tick, &member->tick);
    }
}

/* Takes the tick back, and stops from the last sound motion instead. */
__attribute__((noinline)) static void redo_as_stop(const struct axis_tick *tick,
                                                   struct batch_member *member)
{
    tick->axis->admittance.motion = member->before;
    tick->axis->admittance.filters_started = false;
    unit_fault(&tick->common, FAULT_NUMERIC, 0);
    member->tick.running = false;
    step_scalar(tick, member);
}

static void check_step(const struct axis_tick *tick, struct batch_member *member)
{
    struct axis *axis = tick->axis;
    if (member->tick.running && !is_sane(&tick->signals->out.admittance))
        redo_as_stop(tick, member);
    if (!unit_is(tick->unit, STATE_WAITING))
        tick->unit->warnings |= member->tick.warnings;
    if (member->tick.running && tick->config->watches_oscillation &&
        oscillation_step(&tick->config->oscillation, &axis->oscillation,
                         axis->admittance.motion.velocity, tick->plan->admittance.dt))
        unit_fault(&tick->common, FAULT_OSCILLATION, 0);
}

void compliance_step(struct engine *engine, const struct input_frame *frame,
                     struct batches *batches)
{
    for (int number = 0; number < batches->count; number++) {
        struct batch *batch = &batches->at[number];
        unsigned alone = 0;
        for (int lane = 0; lane < batch->count; lane++) {
            struct axis_tick tick = axis_tick(engine, frame, batch->units[lane]);
            if (prepare_step(&tick, frame, &batch->members[lane]))
                alone |= 1U << lane;
        }
        if (alone | batch->left_out)
            step_apart(engine, frame, batch, alone);
        else
            admittance_bank_step(&batch->bank);
        for (int lane = 0; lane < batch->count; lane++) {
            struct axis_tick tick = axis_tick(engine, frame, batch->units[lane]);
            check_step(&tick, &batch->members[lane]);
        }
    }
    FOR_EACH_BIT (i, batches->without_model) {
        struct axis_tick tick = axis_tick(engine, frame, i);
        if (unit_is_told(&tick.common, COMMAND_RESET))
            axis_reset(&tick, frame);
        if (unit_is_told(&tick.common, COMMAND_TARE))
            unit_refuse(&tick.common, COMMAND_TARE, REFUSAL_NO_ADMITTANCE);
    }
}
