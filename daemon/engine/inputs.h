/* A unit's inputs: where they come from, whether they are good, and whether they are still true. */
#pragma once

#include "engine/sources.h"
#include "model/numeric.h"

/* The newest value of an input, unchecked. */
double input_peek(const struct unit_tick *tick, int slot);

static inline bool input_is_good(const struct signal_entry *signal, double value)
{
    /* Written so that NaN fails. */
    return (value >= signal->min && value <= signal->max) ||
           (value == 0 && (signal->flags & MAY_BE_ZERO));
}

/* Bit 0 of `slots` is the slot `first`. A machine word is much cheaper than a slot_mask. */
ALWAYS_INLINE void inputs_take_slots(const struct unit_tick *tick, int first, uint64_t slots,
                                     bool takes_held)
{
    const struct unit_plan *plan = &tick->config->plan;
    const struct signal_entry *signals = unit_table(tick->config)->at;
    uint64_t from_signals = (uint64_t)(plan->from_signals >> first);
    FOR_EACH_BIT (bit, slots) {
        int64_t slot = first + bit;
        const struct signal_entry *signal = &signals[slot];
        if (!takes_held && (signal->flags & HELD))
            continue;
        double *taken = &tick->unit->signals[slot];
        double value = from_signals >> bit & 1
                           ? engine_signal(tick->engine, plan->routes[slot].signal)
                           : tick->frame->value[slot];
        if (input_is_good(signal, value)) {
            bool is_switch = signal->kind == SIGNAL_FLAG || signal->kind == SIGNAL_COMMAND;
            *taken = is_switch ? value != 0 : flush_tiny(value);
            if ((signal->flags & WHEREABOUTS) && *taken != 0)
                tick->unit->start.reference_has_moved = true;
        } else {
            tick->unit->warnings |= signal->warning;
            if (signal->flags & ZERO_WHEN_BAD)
                *taken = 0;
        }
    }
}

ALWAYS_INLINE void inputs_take_word(const struct unit_tick *tick, int first, int end,
                                    bool takes_held)
{
    /* What is stored has been checked, and most inputs are as they were. */
    uint64_t slots = (uint64_t)((tick->config->plan.from_signals >> first) & low_bits(end - first));
    const double *taken = tick->unit->signals;
    UNROLLED
    for (int slot = first; slot < end; slot++)
        if (__builtin_expect_with_probability(
                bits_of(tick->frame->value[slot]) != bits_of(taken[slot]), 0, 0.999))
            slots |= UINT64_C(1) << (slot - first);
    if (slots)
        inputs_take_slots(tick, first, slots, takes_held);
}

/* Checks the slots from `first` up to `end` and stores them in the unit's signals. */
ALWAYS_INLINE void inputs_take(const struct unit_tick *tick, int first, int end, bool takes_held)
{
    _Static_assert(MAX_INPUTS <= 128, "two words cover them all");
    int middle = end - first > 64 ? first + 64 : end;
    inputs_take_word(tick, first, middle, takes_held);
    if (middle < end)
        inputs_take_word(tick, middle, end, takes_held);
}

/* Whether each has been written, or a signal feeds it. Offline, every input counts as given. */
static inline bool inputs_are_given(const struct unit_tick *tick, slot_mask slots)
{
    return tick->engine->offline ||
           !(slots & ~(tick->frame->given | tick->config->plan.from_signals));
}

/* Whether the source has sent a command in this tick, which shows that it lives. */
bool source_has_commanded(const struct unit_tick *tick, int source);
/* Whether their sources have spoken lately enough for their values to be acted on. */
bool inputs_are_live(const struct unit_tick *tick, slot_mask slots);

/* The reference is all of the unit's WHEREABOUTS inputs. Whether it has any, and all are good. */
bool reference_is_known(const struct unit_tick *tick);
/* A PLC writes zeros to the registers that it does not use, which say nothing of the machine. */
bool reference_is_in_use(const struct unit_tick *tick);
