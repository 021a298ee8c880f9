/*
 * Which of its tunings each unit runs: its own, or a preset. A change of preset is a retune of one
 * unit to a tuning that was worked out at load. The tick's alone, and real-time safe.
 */
#pragma once

#include "engine/unit.h"

/* False in all ticks but those in which presets_obey has something to do for it. */
static inline bool preset_is_asked_for(const struct unit *unit)
{
    return unit->in->preset != unit->out->active_preset ||
           unit->preset.wanted != unit->preset.active;
}

/* Once these units' common inputs have been taken, and before any is started or stepped. */
void presets_obey(struct engine *engine, const struct input_frame *frame, unit_mask asked);

/* What the unit would run if `next` became its own tuning. */
const struct unit_config *preset_tuning_after(const struct unit *unit,
                                              const struct unit_config *next);

/*
 * Gives every unit the tuning that its active preset has in `loaded`. Those in `gliding` are
 * retuned to it; any other must have it already, or have the state that goes with it.
 */
void presets_apply(struct engine *engine, const struct engine_config *loaded, unit_mask gliding);
