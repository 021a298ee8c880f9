#include "engine/supervisor.h"

#include "engine/commands.h"
#include "engine/presets.h"
#include "engine/start.h"

static void check_timing(const struct unit_tick *tick, const struct input_frame *frame)
{
    const struct unit *unit = tick->unit;
    bool running = unit_is(unit, STATE_RUNNING);
    if (frame->shutdown && !unit_is(unit, STATE_WAITING))
        unit_fault(tick, FAULT_SHUTDOWN, 0);

    /* An idle unit that is told to run faults too, or it would set off when its source returns. */
    if (!running &&
        !(unit_is(unit, STATE_IDLE) && unit_is_told_to_run(unit) && !unit->start.resumes))
        return;
    if (running && exceeds(frame->lateness, tick->config->supervision.max_lateness))
        unit_fault(tick, FAULT_OVERRUN, frame->lateness);
    if (tick->frame->alarms && unit->in->run)
        unit_fault(tick, FAULT_DEVICE, lowest_bit(tick->frame->alarms));
    int stale = stale_source(tick);
    if (stale >= 0 && unit->in->run)
        unit_fault(tick, FAULT_STALE_INPUT, stale);
    if (tick->frame->events & EVENT_HALF_WRITTEN)
        unit_fault(tick, FAULT_STALE_INPUT, HALF_WRITTEN_DETAIL);
    if (running && (tick->frame->events & EVENT_DRIVE_BLOCKED) && tick->frame->drives_elsewhere)
        unit_fault(tick, FAULT_DRIVE_ELSEWHERE, __builtin_ctzll(tick->frame->drives_elsewhere));
}

static bool fault_cause_remains(const struct unit_tick *tick)
{
    const struct supervisor_state *supervisor = &tick->unit->supervisor;
    const struct unit_kind *kind = tick->config->kind;
    return supervisor->fault == FAULT_SHUTDOWN ||
           ((supervisor->fault == FAULT_STALE_INPUT || supervisor->fault == FAULT_DEVICE) &&
            stale_source(tick) >= 0) ||
           (supervisor->fault == FAULT_FORCE &&
            exceeds(supervisor->calibrated_force, tick->config->supervision.max_force)) ||
           (kind->cause_remains && kind->cause_remains(tick));
}

static unit_mask faulted_units(const struct engine *engine)
{
    unit_mask faulted = 0;
    for (int i = 0; i < engine->config->unit_count; i++)
        if (engine->units[i].supervisor.fault)
            faulted |= BIT(i);
    return faulted;
}

/* faults_with is transitive, so one pass reaches the end of a chain. Returns the faulted units. */
static unit_mask spread_faults(struct engine *engine, const struct input_frame *frame)
{
    unit_mask first = faulted_units(engine);
    if (!first)
        return 0;
    for (int i = 0; i < engine->config->unit_count; i++) {
        struct unit_tick tick = unit_tick(engine, frame, i);
        unit_mask causes = tick.config->plan.faults_with & first;
        if (causes && !unit_is(tick.unit, STATE_WAITING))
            unit_fault(&tick, FAULT_OTHER_UNIT, lowest_bit(causes));
    }
    return faulted_units(engine);
}

static void start_units(struct engine *engine, const struct input_frame *frame, unit_mask willing,
                        unit_mask waiting, unit_mask faulted)
{
    unit_mask ready = 0, starting = 0;
    FOR_EACH_BIT (i, willing) {
        struct unit_tick tick = unit_tick(engine, frame, i);
        ready |= start_is_ready(&tick, frame->elapsed) ? BIT(i) : 0;
    }
    FOR_EACH_BIT (i, ready) {
        struct unit_tick tick = unit_tick(engine, frame, i);
        if ((tick.config->plan.needs & waiting & ~ready) ||
            (tick.config->plan.faults_with & faulted))
            tick.unit->warnings |= WARNING(SOURCE_SILENT);
        else
            starting |= BIT(i);
    }
    for (int i = 0; i < engine->config->kind_count; i++) {
        struct unit_span span = engine->config->kinds[i];
        unit_mask own = starting & low_bits(span.first + span.count) & ~low_bits(span.first);
        if (own)
            span.kind->place(engine, frame, own);
    }
    FOR_EACH_BIT (i, starting) {
        struct unit_tick tick = unit_tick(engine, frame, i);
        tick.unit->start.position_lost = tick.unit->start.resumes = false;
        unit_change_state(&tick, true);
    }
}

static void take_events(const struct unit_tick *tick)
{
    struct unit *unit = tick->unit;
    uint64_t events = tick->frame->events;
    unit->warnings |= events & EVENT_WORD_ORDER ? WARNING(WORD_ORDER) : 0;
    if ((events & EVENT_SLOW_CLOCK) && unit_is(unit, STATE_RUNNING))
        unit->warnings |= WARNING(SLOW_CLOCK);
    if (events & EVENT_WRITER_GONE)
        unit->start.reference_wait = 0;
}

void supervisor_begin_tick(struct engine *engine, const struct input_frame *frame)
{
    unit_mask waiting = 0, willing = 0, halting = 0, asked = 0;
    for (int i = 0; i < engine->config->unit_count; i++) {
        struct unit_tick tick = unit_tick(engine, frame, i);
        struct unit *unit = tick.unit;
        unit->warnings = tick.frame->drives_elsewhere ? WARNING(DRIVE_ELSEWHERE) : 0;
        memset(unit->refusals, REFUSAL_NONE, sizeof unit->refusals);
        unit->was_reset_to_reference = false;
        if (tick.frame->events)
            take_events(&tick);
        if (tick.frame->events || unit->start.doubts_tare)
            tare_follow_sensor(&tick);

        inputs_take(&tick, 0, COMMON_INPUT_COUNT, true);
        if (preset_is_asked_for(unit))
            asked |= BIT(i);
        sources_age(&tick, frame->elapsed);
        if (!unit_is(unit, STATE_RUNNING))
            start_watch_run(&tick);
        check_timing(&tick, frame);
        if (unit_is(unit, STATE_RUNNING) && unit_is_told_to_run(unit))
            continue;
        waiting |= unit_is(unit, STATE_WAITING) ? BIT(i) : 0;
        if (!unit_is_told_to_run(unit))
            halting |= unit_is(unit, STATE_RUNNING) ? BIT(i) : 0;
        else if (unit_is(unit, STATE_WAITING) || unit_is(unit, STATE_IDLE))
            willing |= BIT(i);
    }
    if (asked)
        presets_obey(engine, frame, asked);

    unit_mask faulted = spread_faults(engine, frame);
    FOR_EACH_BIT (i, halting & ~faulted) {
        struct unit_tick tick = unit_tick(engine, frame, i);
        unit_change_state(&tick, false);
    }
    if ((willing & ~faulted) && !frame->shutdown)
        start_units(engine, frame, willing & ~faulted, waiting, faulted);
}

static enum refusal why_not_clear(const struct unit_tick *asked, const struct input_frame *frame,
                                  unit_mask faulted)
{
    if (!(faulted & BIT(asked->index)))
        return REFUSAL_NO_FAULT;
    if (fault_cause_remains(asked))
        return REFUSAL_CAUSE_REMAINS;
    FOR_EACH_BIT (i, asked->config->plan.clears_with & faulted) {
        struct unit_tick member = unit_tick(asked->engine, frame, i);
        if (unit_is(member.unit, STATE_STOPPING))
            return REFUSAL_STILL_STOPPING;
        if (fault_cause_remains(&member))
            return REFUSAL_OTHER_UNIT;
    }
    unit_mask upstream = asked->config->plan.faults_with & ~asked->config->plan.clears_with;
    return upstream & faulted ? REFUSAL_OTHER_UNIT : REFUSAL_NONE;
}

static void clear_group(struct engine *engine, const struct input_frame *frame, unit_mask members)
{
    FOR_EACH_BIT (i, members) {
        struct unit_tick member = unit_tick(engine, frame, i);
        start_watch_run(&member);
        member.unit->start.needs_edge &= !unit_always_runs(member.config);
        member.unit->supervisor.fault = FAULT_NONE;
        member.unit->supervisor.fault_detail = 0;
        unit_change_state(&member, false);
    }
}

/* Repeats while it gets anywhere, so that a chain cleared in one tick may be in any order. */
static void clear_faults(struct engine *engine, const struct input_frame *frame, unit_mask asked,
                         unit_mask faulted)
{
    for (unit_mask before = 0; faulted != before;) {
        before = faulted;
        FOR_EACH_BIT (i, asked) {
            struct unit_tick tick = unit_tick(engine, frame, i);
            if (why_not_clear(&tick, frame, faulted) != REFUSAL_NONE)
                continue;
            unit_mask members = tick.config->plan.clears_with & faulted;
            clear_group(engine, frame, members);
            faulted &= ~members;
            asked &= ~members;
        }
    }
    FOR_EACH_BIT (i, asked) {
        struct unit_tick tick = unit_tick(engine, frame, i);
        /* Where nothing writes run, the command stands in for its edge. */
        if (tick.unit->start.needs_edge && unit_always_runs(tick.config) && !(faulted & BIT(i)))
            tick.unit->start.needs_edge = false;
        else
            unit_refuse(&tick, COMMAND_CLEAR_FAULT, why_not_clear(&tick, frame, faulted));
    }
}

static void publish_status(struct unit *unit)
{
    struct supervisor_state *supervisor = &unit->supervisor;
    if (supervisor->dropped_ticks_left) {
        supervisor->dropped_ticks_left--;
        unit->warnings |= WARNING(COMMAND_DROPPED);
    }
    struct unit_outputs *out = unit->out;
    out->state = (double)supervisor->state;
    out->fault = (double)supervisor->fault;
    out->fault_detail = supervisor->fault_detail;
    out->warnings = (double)(uint32_t)unit->warnings;
    out->more_warnings = (double)(uint32_t)(unit->warnings >> 32);
    out->valid = !unit_is(unit, STATE_WAITING);
    out->running = unit_is(unit, STATE_RUNNING);
    out->faulted = supervisor->fault != FAULT_NONE;
    out->warning = unit->warnings != 0;
    out->heartbeat = unit->in->heartbeat;
}

/* Clearing comes last: it sees this tick's reset and force, and idle shows for at least a tick. */
void supervisor_end_tick(struct engine *engine, const struct input_frame *frame)
{
    unit_mask faulted = spread_faults(engine, frame), asked = 0;
    for (int i = 0; i < engine->config->unit_count; i++) {
        asked |= frame->units[i].commands & BIT(COMMAND_CLEAR_FAULT) ? BIT(i) : 0;
        if (unit_is(&engine->units[i], STATE_STOPPING)) {
            struct unit_tick tick = unit_tick(engine, frame, i);
            unit_change_state(&tick, false);
        }
    }
    if (asked)
        clear_faults(engine, frame, asked, faulted);
    for (int i = 0; i < engine->config->unit_count; i++)
        publish_status(&engine->units[i]);
}
