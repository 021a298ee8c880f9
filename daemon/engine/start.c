#include "engine/start.h"

/* A PLC may send its position in a later request than run. */
#define REFERENCE_GRACE_SECONDS 0.1

static bool run_is_low(const struct unit_tick *tick)
{
    int slot = COMMON_SLOT(run);
    return inputs_are_given(tick, BIT(slot)) && input_peek(tick, slot) == 0 &&
           inputs_are_live(tick, BIT(slot));
}

static bool needs_nothing_held(const struct unit_tick *tick)
{
    return tick->config->kind->needs_nothing_held && tick->config->kind->needs_nothing_held(tick);
}

void start_watch_run(const struct unit_tick *tick)
{
    struct start_state *start = &tick->unit->start;
    bool guards = unit_guards_run(tick->config);
    if (tick->unit->supervisor.fault) {
        start->needs_edge = (start->needs_edge || guards) && !run_is_low(tick);
    } else if (run_is_low(tick) || (tick->frame->events & EVENT_RUN_ROSE) ||
               (start->position_lost && !guards && needs_nothing_held(tick))) {
        start->needs_edge = false;
    } else if (start->needs_edge && tick->unit->in->run) {
        tick->unit->warnings |= WARNING(RUN_NEEDS_EDGE);
    }
}

enum reference_wait {
    WAIT_NONE,
    WAIT_BRIEFLY,
    WAIT_FOR_GOOD
};

static enum reference_wait wait_for_reference(const struct unit_tick *tick, double elapsed)
{
    slot_mask reference = tick->config->plan.whereabouts;
    if (!reference || tick->engine->offline || reference_is_known(tick))
        return WAIT_NONE;
    bool guarded = tick->config->supervision.guarded_start,
         is_first = unit_is(tick->unit, STATE_WAITING);
    /* A client that reports the position, but badly, is waited for rather than overruled. */
    if (tick->frame->given & reference)
        return guarded || is_first ? WAIT_FOR_GOOD : WAIT_NONE;
    if ((is_first && !tick->config->plan.has_start_position) ||
        (guarded && (tick->config->plan.connected & reference)))
        return WAIT_FOR_GOOD;
    if (!guarded || tick->config->plan.source == SOURCE_NONE)
        return WAIT_NONE;
    tick->unit->start.reference_wait += elapsed;
    return tick->unit->start.reference_wait < REFERENCE_GRACE_SECONDS ? WAIT_BRIEFLY : WAIT_NONE;
}

bool start_is_ready(const struct unit_tick *tick, double elapsed)
{
    enum reference_wait wait = wait_for_reference(tick, elapsed);
    if (wait == WAIT_FOR_GOOD)
        tick->unit->warnings |= WARNING(NO_START_POSITION);
    if (wait != WAIT_NONE || tick->unit->start.doubts_tare)
        return false;
    FOR_EACH_BIT (source, tick->config->plan.sources) {
        if (!source_is_live(tick, (int)source)) {
            tick->unit->warnings |= WARNING(SOURCE_SILENT);
            return false;
        }
    }
    return true;
}

bool start_takes_reference(const struct unit_tick *tick)
{
    return tick->config->supervision.guarded_start && reference_is_known(tick) &&
           reference_is_in_use(tick) && inputs_are_live(tick, tick->config->plan.whereabouts);
}
