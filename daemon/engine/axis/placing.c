#include "engine/axis/placing.h"

#include "engine/axis/actuation.h"
#include "engine/commands.h"
#include "engine/start.h"

#define REFERENCE_SLOT SLOT(in.admittance.reference.position)

static void place_setpoint(const struct axis_tick *tick, double position)
{
    admittance_place(&tick->axis->admittance, flush_tiny(position));
    tick->signals->out.admittance.setpoint = (struct pva){flush_tiny(position), 0, 0};
}

void axis_take_reference(const struct axis_tick *tick, const struct input_frame *frame)
{
    if (!start_takes_reference(&tick->common))
        return;
    struct admittance_state *state = &tick->axis->admittance;
    double position = flush_tiny(input_peek(&tick->common, REFERENCE_SLOT));
    /* The anchor comes along, or the spring would pull the machine back. */
    state->motion.anchor += position - state->motion.position;
    state->motion.position = tick->signals->out.admittance.setpoint.position = position;
    state->absorbs_offset = true;
    actuation_place_followers(tick, frame);
}

static void place_admittance(const struct axis_tick *tick)
{
    if (reference_is_known(&tick->common)) {
        place_setpoint(tick, input_peek(&tick->common, REFERENCE_SLOT));
    } else if (!isnan(tick->config->start_position)) {
        place_setpoint(tick, tick->config->start_position);
    } else {
        /* Nobody has said where the machine is, so the offset is not in that position yet. */
        place_setpoint(tick, 0);
        tick->axis->admittance.absorbs_offset = false;
    }
}

/* One may start at a later one's position, so this repeats until none moves, at most once each. */
static void place_actuators(struct engine *engine, const struct input_frame *frame,
                            unit_mask starting)
{
    bool moved = true;
    for (int passes = count_bits(starting); moved && passes; passes--) {
        moved = false;
        FOR_EACH_BIT (i, starting) {
            struct axis_tick tick = axis_tick(engine, frame, i);
            double before = tick.axis->actuator.next.position;
            if (tick.config->actuator.present)
                actuation_start(&tick, frame);
            moved |= tick.axis->actuator.next.position != before;
        }
    }
}

void axes_place(struct engine *engine, const struct input_frame *frame, unit_mask starting)
{
    unit_mask fresh = 0;
    FOR_EACH_BIT (i, starting) {
        struct axis_tick tick = axis_tick(engine, frame, i);
        fresh |= unit_is(tick.unit, STATE_WAITING) ? BIT(i) : 0;
        if (tick.config->admittance.present && (fresh & BIT(i)))
            place_admittance(&tick);
        else if (tick.config->admittance.present)
            axis_take_reference(&tick, frame);
    }
    /* Only now, as an actuator may start at any admittance model's setpoint. */
    place_actuators(engine, frame, fresh);
}

/* An actuator alone has no reference, so it can be reset only to a polled drive. */
static void reset_actuator(const struct axis_tick *tick)
{
    if (!reset_is_to_drive(&tick->common))
        unit_refuse(&tick->common, COMMAND_RESET, REFUSAL_NO_ADMITTANCE);
    else if (reset_is_accepted(&tick->common, false))
        actuation_place(tick, tick->common.frame->drive_position, 0);
}

void axis_reset(const struct axis_tick *tick, const struct input_frame *frame)
{
    if (!axis_admits(tick->config)) {
        reset_actuator(tick);
        return;
    }
    /* A reset that comes in one tick with the end of disable finds the axis still. */
    const struct admittance_inputs *in = &tick->signals->in.admittance;
    if (!reset_is_accepted(&tick->common, !tick->plan->admittance.enable || in->disable ||
                                              tick->axis->admittance.pinned))
        return;
    place_setpoint(tick, reset_is_to_drive(&tick->common) ? tick->common.frame->drive_position
                                                          : in->reference.position);
    tick->axis->admittance.spring_blocked = true;
    tick->axis->sensor.filters_started = false;
    canceller_restart(&tick->axis->history->canceller);
    actuation_place_followers(tick, frame);
}
