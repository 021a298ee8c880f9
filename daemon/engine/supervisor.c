#include "engine/tick.h"

#define DROPPED_WARNING_SECONDS 1.0

static bool is_at_rest(const struct axis *axis)
{
    return !admittance_is_stopping(&axis->admittance) && axis->actuator.mode == ACTUATOR_HOLDS;
}

static void change_state(const struct axis_tick *tick, bool may_start)
{
    struct axis *axis = tick->axis;
    enum axis_state from = axis->supervisor.state;
    enum axis_state to = state_after(from, (struct conditions){.run = is_told_to_run(axis),
                                                               .fault = axis->supervisor.fault,
                                                               .may_start = may_start,
                                                               .at_rest = is_at_rest(axis)});
    if (to == from)
        return;
    axis->supervisor.state = to;
    if (to == STATE_RUNNING) {
        axis->oscillation = (struct oscillation_state){0};
        axis->actuator.mode = tick->config->actuator.present ? ACTUATOR_RUNS : ACTUATOR_HOLDS;
    } else if (to == STATE_STOPPING) {
        admittance_stop(&tick->plan->admittance, &axis->admittance, tick->plan->stop_ticks);
        actuation_stop(tick);
    }
}

void axis_fault(const struct axis_tick *tick, enum fault fault, double detail)
{
    struct supervisor_state *supervisor = &tick->axis->supervisor;
    if (supervisor->fault)
        return;
    supervisor->fault = fault;
    supervisor->fault_detail = detail;
    if (!axis_is(tick->axis, STATE_STOPPING))
        change_state(tick, false);
}

void axis_refuse(const struct axis_tick *tick, enum frame_event command, enum refusal why)
{
    tick->axis->refusals[__builtin_ctz(command)] = why;
    tick->axis->supervisor.dropped_ticks_left =
        (int64_t)ceil(DROPPED_WARNING_SECONDS / tick->engine->config->period);
}

static uint64_t faulted_axes(const struct engine *engine)
{
    uint64_t faulted = 0;
    for (int i = 0; i < engine->config->axis_count; i++)
        faulted |= engine->axes[i].supervisor.fault ? BIT(i) : 0;
    return faulted;
}

/* faults_with is transitive, so one pass reaches the end of a chain. Returns the faulted axes. */
static uint64_t spread_faults(struct engine *engine, const struct input_frame *frame)
{
    uint64_t first = faulted_axes(engine);
    if (!first)
        return 0;
    for (int i = 0; i < engine->config->axis_count; i++) {
        struct axis_tick tick = axis_tick(engine, frame, i);
        uint64_t causes = tick.plan->faults_with & first;
        if (causes && !axis_is(tick.axis, STATE_WAITING))
            axis_fault(&tick, FAULT_OTHER_AXIS, __builtin_ctzll(causes));
    }
    return faulted_axes(engine);
}

static void start_axes(struct engine *engine, const struct input_frame *frame, uint64_t willing,
                       uint64_t waiting, uint64_t faulted)
{
    uint64_t ready = 0, starting = 0;
    FOR_EACH_BIT (i, willing) {
        struct axis_tick tick = axis_tick(engine, frame, i);
        ready |= start_is_ready(&tick, frame->elapsed) ? BIT(i) : 0;
    }
    FOR_EACH_BIT (i, ready) {
        struct axis_tick tick = axis_tick(engine, frame, i);
        if ((tick.plan->needs & waiting & ~ready) || (tick.plan->faults_with & faulted))
            tick.axis->warnings |= WARNING(SOURCE_SILENT);
        else
            starting |= BIT(i);
    }
    start_place(engine, frame, starting);
    FOR_EACH_BIT (i, starting) {
        struct axis_tick tick = axis_tick(engine, frame, i);
        change_state(&tick, true);
    }
}

static void take_events(const struct axis_tick *tick)
{
    struct axis *axis = tick->axis;
    uint64_t events = tick->frame->events;
    axis->warnings |= events & EVENT_WORD_ORDER ? WARNING(WORD_ORDER) : 0;
    if ((events & EVENT_SLOW_CLOCK) && axis_is(axis, STATE_RUNNING))
        axis->warnings |= WARNING(SLOW_CLOCK);
    if (events & EVENT_WRITER_GONE)
        axis->start.reference_wait = 0;
}

/* Whoever speaks after a silence may know nothing of the offset, and must not undo it. */
static void forget_offset(const struct axis_tick *tick)
{
    if (!source_is_live(tick, tick->plan->routes[SLOT(in.admittance.input.position)].source) && !axis_is(tick->axis, STATE_WAITING))
        tick->axis->admittance.absorbs_offset = true;
}

void supervisor_begin_tick(struct engine *engine, const struct input_frame *frame)
{
    uint64_t waiting = 0, willing = 0, halting = 0;
    for (int i = 0; i < engine->config->axis_count; i++) {
        struct axis_tick tick = axis_tick(engine, frame, i);
        struct axis *axis = tick.axis;
        axis->warnings = tick.frame->drives_elsewhere ? WARNING(DRIVE_ELSEWHERE) : 0;
        for (int command = 0; command < COMMAND_COUNT; command++)
            axis->refusals[command] = REFUSAL_NONE;
        if (tick.frame->events)
            take_events(&tick);

        inputs_take(&tick, 0, SLOT(in.admittance), true);
        sources_age(&tick, frame->elapsed);
        if (!axis_is(axis, STATE_RUNNING))
            start_watch_run(&tick);
        check_timing(&tick, frame);
        if (!axis_is(axis, STATE_RUNNING) || !axis->signals.in.run)
            forget_offset(&tick);
        waiting |= axis_is(axis, STATE_WAITING) ? BIT(i) : 0;
        if (!is_told_to_run(axis))
            halting |= axis_is(axis, STATE_RUNNING) ? BIT(i) : 0;
        else if (axis_is(axis, STATE_WAITING) || axis_is(axis, STATE_IDLE))
            willing |= BIT(i);
    }

    uint64_t faulted = spread_faults(engine, frame);
    FOR_EACH_BIT (i, halting & ~faulted) {
        struct axis_tick tick = axis_tick(engine, frame, i);
        change_state(&tick, false);
    }
    if ((willing & ~faulted) && !frame->shutdown)
        start_axes(engine, frame, willing & ~faulted, waiting, faulted);
}

static enum refusal why_not_clear(const struct axis_tick *asked, const struct input_frame *frame,
                                  uint64_t faulted)
{
    if (!(faulted & BIT(asked->index)))
        return REFUSAL_NO_FAULT;
    if (fault_cause_remains(asked))
        return REFUSAL_CAUSE_REMAINS;
    FOR_EACH_BIT (i, asked->plan->clears_with & faulted) {
        struct axis_tick member = axis_tick(asked->engine, frame, i);
        if (axis_is(member.axis, STATE_STOPPING))
            return REFUSAL_STILL_STOPPING;
        if (fault_cause_remains(&member))
            return REFUSAL_OTHER_AXIS;
    }
    uint64_t upstream = asked->plan->faults_with & ~asked->plan->clears_with;
    return upstream & faulted ? REFUSAL_OTHER_AXIS : REFUSAL_NONE;
}

static void clear_group(struct engine *engine, const struct input_frame *frame, uint64_t members)
{
    FOR_EACH_BIT (i, members) {
        struct axis_tick member = axis_tick(engine, frame, i);
        start_watch_run(&member);
        member.axis->start.needs_edge &= !axis_always_runs(member.plan);
        member.axis->supervisor.fault = FAULT_NONE;
        member.axis->supervisor.fault_detail = 0;
        change_state(&member, false);
    }
}

/* Repeats while it gets anywhere, so that a chain cleared in one tick may be in any order. */
static void clear_faults(struct engine *engine, const struct input_frame *frame, uint64_t asked,
                         uint64_t faulted)
{
    for (uint64_t before = 0; faulted != before;) {
        before = faulted;
        FOR_EACH_BIT (i, asked) {
            struct axis_tick tick = axis_tick(engine, frame, i);
            if (why_not_clear(&tick, frame, faulted) != REFUSAL_NONE)
                continue;
            uint64_t members = tick.plan->clears_with & faulted;
            clear_group(engine, frame, members);
            faulted &= ~members;
            asked &= ~members;
        }
    }
    FOR_EACH_BIT (i, asked) {
        struct axis_tick tick = axis_tick(engine, frame, i);
        /* Where nothing writes run, the command stands in for its edge. */
        if (tick.axis->start.needs_edge && axis_always_runs(tick.plan) && !(faulted & BIT(i)))
            tick.axis->start.needs_edge = false;
        else
            axis_refuse(&tick, EVENT_CLEAR_FAULT, why_not_clear(&tick, frame, faulted));
    }
}

static void publish_status(struct axis *axis)
{
    struct supervisor_state *supervisor = &axis->supervisor;
    if (supervisor->dropped_ticks_left) {
        supervisor->dropped_ticks_left--;
        axis->warnings |= WARNING(COMMAND_DROPPED);
    }
    struct axis_outputs *out = &axis->signals.out;
    out->state = (double)supervisor->state;
    out->fault = (double)supervisor->fault;
    out->fault_detail = supervisor->fault_detail;
    out->warnings = (double)(uint32_t)axis->warnings;
    out->valid = !axis_is(axis, STATE_WAITING);
    out->running = axis_is(axis, STATE_RUNNING);
    out->faulted = supervisor->fault != FAULT_NONE;
    out->warning = axis->warnings != 0;
    out->heartbeat = axis->signals.in.heartbeat;
}

/* Clearing comes last: it sees this tick's reset and force, and idle shows for at least a tick. */
void supervisor_end_tick(struct engine *engine, const struct input_frame *frame)
{
    uint64_t faulted = spread_faults(engine, frame), asked = 0;
    for (int i = 0; i < engine->config->axis_count; i++) {
        asked |= frame->axes[i].events & EVENT_CLEAR_FAULT ? BIT(i) : 0;
        if (axis_is(&engine->axes[i], STATE_STOPPING)) {
            struct axis_tick tick = axis_tick(engine, frame, i);
            change_state(&tick, false);
        }
    }
    if (asked)
        clear_faults(engine, frame, asked, faulted);
    for (int i = 0; i < engine->config->axis_count; i++)
        publish_status(&engine->axes[i]);
}
