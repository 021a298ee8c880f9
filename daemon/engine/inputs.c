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

static bool is_good(int slot, double value)
{
    /* Written so that NaN fails. */
    return value >= signal_table[slot].min && value <= signal_table[slot].max;
}

void inputs_take(const struct axis_tick *tick, int first, int end, bool takes_held)
{
    double *taken = tick->axis->signals.slot;
    for (int slot = first; slot < end; slot++) {
        const struct signal_entry *signal = &signal_table[slot];
        if (!takes_held && (signal->flags & HELD))
            continue;
        double value = input_peek(tick, slot);
        if (is_good(slot, value)) {
            bool is_switch = signal->kind == SIGNAL_FLAG || signal->kind == SIGNAL_COMMAND;
            taken[slot] = is_switch ? value != 0 : flush_tiny(value);
        } else {
            tick->axis->warnings |= signal->warning;
            if (signal->flags & ZERO_WHEN_BAD)
                taken[slot] = 0;
        }
    }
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
