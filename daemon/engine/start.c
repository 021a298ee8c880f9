#include "engine/tick.h"

/* A PLC may send its position in a later request than run. */
#define REFERENCE_GRACE_SECONDS 0.1
#define REFERENCE_SLOT SLOT(in.admittance.reference.position)

static bool run_is_low(const struct axis_tick *tick)
{
    int slot = SLOT(in.run);
    return input_is_given(tick, slot) && input_peek(tick, slot) == 0 && input_is_live(tick, slot);
}

/* The machine says where it is, and the force shows that no lost tare would push it. */
static bool needs_nothing_held(const struct axis_tick *tick)
{
    if (!tick->config->admittance.present)
        return tick->plan->leader >= 0;
    int slot = SLOT(in.admittance.measured_torque);
    double force = tick->plan->sensor.scale * input_peek(tick, slot) + tick->axis->sensor.bias;
    return reference_is_known(tick) && input_is_given(tick, slot) && fabs(force) <= tick->plan->admittance.gains.dead_zone &&
           (!tick->config->actuator.present || tick->plan->leader >= 0);
}

void start_watch_run(const struct axis_tick *tick)
{
    struct start_state *start = &tick->axis->start;
    bool guards = guards_run(tick->config);
    if (tick->axis->supervisor.fault) {
        start->needs_edge = (start->needs_edge || guards) && !run_is_low(tick);
    } else if (run_is_low(tick) || (tick->frame->events & EVENT_RUN_ROSE) ||
               (start->position_lost && !guards && needs_nothing_held(tick))) {
        start->needs_edge = false;
    } else if (start->needs_edge && tick->axis->signals.in.run) {
        tick->axis->warnings |= WARNING(RUN_NEEDS_EDGE);
    }
}

static bool awaits_reference(const struct axis_tick *tick, double elapsed)
{
    if (!tick->config->admittance.present || tick->engine->offline || reference_is_known(tick))
        return false;
    bool guarded = tick->config->supervision.guarded_start,
         is_first = axis_is(tick->axis, STATE_WAITING);
    /* A client that reports the position, but badly, is waited for rather than overruled. */
    if (tick->frame->given & BIT(REFERENCE_SLOT))
        return guarded || is_first;
    if ((is_first && isnan(tick->config->start_position)) ||
        (guarded && (tick->plan->connected & BIT(REFERENCE_SLOT))))
        return true;
    if (!guarded || tick->plan->source == SOURCE_NONE)
        return false;
    tick->axis->start.reference_wait += elapsed;
    return tick->axis->start.reference_wait < REFERENCE_GRACE_SECONDS;
}

bool start_is_ready(const struct axis_tick *tick, double elapsed)
{
    if (awaits_reference(tick, elapsed)) {
        tick->axis->warnings |= WARNING(NO_START_POSITION);
        return false;
    }
    FOR_EACH_BIT (source, tick->plan->sources) {
        if (!source_is_live(tick, (int)source)) {
            tick->axis->warnings |= WARNING(SOURCE_SILENT);
            return false;
        }
    }
    return true;
}

void start_at_reference(const struct axis_tick *tick, const struct input_frame *frame)
{
    if (!tick->config->supervision.guarded_start || !reference_is_known(tick) ||
        !reference_is_in_use(tick) || !input_is_live(tick, REFERENCE_SLOT))
        return;
    struct admittance_state *state = &tick->axis->admittance;
    double position = flush_tiny(input_peek(tick, REFERENCE_SLOT));
    /* The anchor comes along, or the spring would pull the machine back. */
    state->motion.anchor += position - state->motion.position;
    state->motion.position = tick->axis->signals.out.admittance.setpoint.position = position;
    state->absorbs_offset = true;
    actuation_place_followers(tick, frame);
}

static void place_admittance(const struct axis_tick *tick)
{
    if (reference_is_known(tick)) {
        compliance_place(tick, input_peek(tick, REFERENCE_SLOT));
    } else if (!isnan(tick->config->start_position)) {
        compliance_place(tick, tick->config->start_position);
    } else {
        /* Nobody has said where the machine is, so the offset is not in that position yet. */
        compliance_place(tick, 0);
        tick->axis->admittance.absorbs_offset = false;
    }
}

/* One may start at a later one's position, so this repeats until none moves, at most once each. */
static void place_actuators(struct engine *engine, const struct input_frame *frame,
                            uint64_t starting)
{
    bool moved = true;
    for (int passes = __builtin_popcountll(starting); moved && passes; passes--) {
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

void start_place(struct engine *engine, const struct input_frame *frame, uint64_t starting)
{
    uint64_t fresh = 0;
    FOR_EACH_BIT (i, starting) {
        struct axis_tick tick = axis_tick(engine, frame, i);
        fresh |= axis_is(tick.axis, STATE_WAITING) ? BIT(i) : 0;
        tick.axis->start.position_lost = tick.axis->start.resumes = false;
        if (tick.config->admittance.present && (fresh & BIT(i)))
            place_admittance(&tick);
        else if (tick.config->admittance.present)
            start_at_reference(&tick, frame);
    }
    /* Only now, as an actuator may start at any admittance model's setpoint. */
    place_actuators(engine, frame, fresh);
}
