#include "engine/tick.h"

double input_peek(const struct axis_tick *tick, int slot)
{
    if (tick->plan->from_signals & BIT(slot))
        return engine_signal(tick->engine, tick->plan->routes[slot].signal);
    return tick->frame->value[slot];
}

bool input_is_given(const struct axis_tick *tick, int slot)
{
    return tick->engine->offline || ((tick->frame->given | tick->plan->from_signals) & BIT(slot));
}

bool input_is_live(const struct axis_tick *tick, int slot)
{
    int source = tick->plan->routes[slot].source;
    bool has_just_commanded = source == tick->plan->source &&
                              (tick->frame->events & COMMAND_EVENTS) &&
                              !(tick->frame->events & EVENT_BY_OPERATOR);
    return has_just_commanded || source_is_live(tick, source);
}

static bool is_good(int slot, double value)
{
    /* Written so that NaN fails. */
    return value >= signal_table[slot].min && value <= signal_table[slot].max;
}

static void take_input(const struct axis_tick *tick, int slot)
{
    const struct signal_entry *signal = &signal_table[slot];
    double *taken = &tick->axis->signals.slot[slot], value = input_peek(tick, slot);
    if (is_good(slot, value)) {
        bool is_switch = signal->kind == SIGNAL_FLAG || signal->kind == SIGNAL_COMMAND;
        *taken = is_switch ? value != 0 : flush_tiny(value);
    } else {
        tick->axis->warnings |= signal->warning;
        if (signal->flags & ZERO_WHEN_BAD)
            *taken = 0;
    }
}

void inputs_take_slots(const struct axis_tick *tick, uint32_t slots, bool takes_held)
{
    FOR_EACH_BIT (slot, slots)
        if (takes_held || !(signal_table[slot].flags & HELD))
            take_input(tick, (int)slot);
}

bool reference_is_known(const struct axis_tick *tick)
{
    int slot = SLOT(in.admittance.reference.position);
    if (!is_good(slot, input_peek(tick, slot)))
        return false;
    if (!(tick->plan->from_signals & BIT(slot)))
        return tick->frame->given & BIT(slot);

    /* An earlier admittance model is placed first, even when both start in the same tick. */
    struct signal_ref from = tick->plan->routes[slot].signal;
    return !axis_is(&tick->engine->axes[from.axis], STATE_WAITING) ||
           (from.axis < tick->index && from.slot == SLOT(out.admittance.setpoint.position));
}

bool reference_is_in_use(const struct axis_tick *tick)
{
    int slot = SLOT(in.admittance.reference.position);
    return (tick->plan->connected & BIT(slot)) ||
           ((tick->frame->given & BIT(slot)) &&
            (input_peek(tick, slot) != 0 || tick->axis->start.reference_has_moved));
}
