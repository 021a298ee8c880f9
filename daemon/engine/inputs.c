#include "engine/inputs.h"

double input_peek(const struct unit_tick *tick, int slot)
{
    if (tick->config->plan.from_signals & BIT(slot))
        return engine_signal(tick->engine, tick->config->plan.routes[slot].signal);
    return tick->frame->value[slot];
}

bool source_has_commanded(const struct unit_tick *tick, int source)
{
    return source == tick->config->plan.source && tick->frame->commands &&
           !(tick->frame->events & EVENT_BY_OPERATOR);
}

bool inputs_are_live(const struct unit_tick *tick, slot_mask slots)
{
    FOR_EACH_BIT (slot, slots) {
        int source = tick->config->plan.routes[slot].source;
        if (!source_has_commanded(tick, source) && !source_is_live(tick, source))
            return false;
    }
    return true;
}

static bool position_is_known(const struct unit_tick *tick, int slot)
{
    const struct unit_plan *plan = &tick->config->plan;
    if (!input_is_good(&unit_table(tick->config)->at[slot], input_peek(tick, slot)))
        return false;
    if (!(plan->from_signals & BIT(slot)))
        return tick->frame->given & BIT(slot);
    struct signal_ref from = plan->routes[slot].signal;
    return !unit_is(&tick->engine->units[from.unit], STATE_WAITING) ||
           (from.unit < tick->index &&
            (signal_entry_of(tick->engine->config, from)->flags & PLACED_FIRST));
}

bool reference_is_known(const struct unit_tick *tick)
{
    FOR_EACH_BIT (slot, tick->config->plan.whereabouts)
        if (!position_is_known(tick, (int)slot))
            return false;
    const struct unit_kind *kind = tick->config->kind;
    return tick->config->plan.whereabouts &&
           (!kind->reference_is_usable || kind->reference_is_usable(tick));
}

bool reference_is_in_use(const struct unit_tick *tick)
{
    const struct unit_plan *plan = &tick->config->plan;
    FOR_EACH_BIT (slot, plan->whereabouts & tick->frame->given)
        if (input_peek(tick, (int)slot) != 0 || tick->unit->start.reference_has_moved)
            return true;
    return plan->whereabouts & plan->connected;
}
