/* A unit's inputs: where they come from, whether they are good, and whether they are still true. */
#pragma once

#include "engine/sources.h"
#include "model/numeric.h"

/* The newest value of an input, unchecked. */
double input_peek(const struct unit_tick *tick, int slot);
void inputs_take_slots(const struct unit_tick *tick, slot_mask slots, bool takes_held);

/* Checks the slots from `first` up to `end` and stores them in the unit's signals. */
ALWAYS_INLINE void inputs_take(const struct unit_tick *tick, int first, int end, bool takes_held)
{
    /* What is stored has been checked, and most inputs are as they were. */
    slot_mask slots = tick->config->plan.from_signals & low_bits(end) & ~low_bits(first);
    const double *taken = tick->unit->signals;
    UNROLLED
    for (int slot = first; slot < end; slot++)
        if (bits_of(tick->frame->value[slot]) != bits_of(taken[slot]))
            slots |= BIT(slot);
    if (slots)
        inputs_take_slots(tick, slots, takes_held);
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
/* A PLC writes zeros to the registers that it does not use, and those say nothing of the machine.
 */
bool reference_is_in_use(const struct unit_tick *tick);
