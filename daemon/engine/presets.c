#include "engine/presets.h"

#include "engine/inputs.h"

#define PRESET_SLOT COMMON_SLOT(preset)

/* An input that nobody has written is no wish for the unit's own tuning. */
static void read_wish(const struct unit_tick *tick)
{
    struct unit *unit = tick->unit;
    bool has_writer = tick->config->plan.routes[PRESET_SLOT].source != SOURCE_NONE;
    if (has_writer && !inputs_are_given(tick, BIT(PRESET_SLOT)))
        return;
    /* Beside a bad value stands the last good one, which a new client did not write. */
    double number = input_peek(tick, PRESET_SLOT);
    if (number >= 0 && number <= tick->config->presets.count && number == floor(number))
        unit->preset.wanted = (int64_t)number;
    else
        unit->warnings |= WARNING(BAD_PRESET);
}

static bool must_brake_first(const struct unit *unit, const struct unit_config *next)
{
    return next != unit->config && next->kind->would_overrun &&
           next->kind->would_overrun(unit, next);
}

void presets_obey(struct engine *engine, const struct input_frame *frame, unit_mask asked)
{
    unit_mask changing = 0;
    FOR_EACH_BIT (i, asked) {
        struct unit_tick tick = unit_tick(engine, frame, (int)i);
        struct preset_state *preset = &tick.unit->preset;
        /* One that has braked in vain is retuned too, so that it sets off again gently. */
        bool has_braked = preset->wanted != preset->active;
        read_wish(&tick);
        if ((has_braked || preset->wanted != preset->active) &&
            !must_brake_first(tick.unit, unit_tuning(engine->loaded->units[i], preset->wanted))) {
            preset->active = preset->wanted;
            changing |= BIT(i);
        }
    }
    if (!changing)
        return;
    presets_apply(engine, engine->loaded, changing);
    /* One that stands has nothing to glide from, and a start in this very tick gets all of it. */
    FOR_EACH_BIT (i, changing) {
        struct unit *unit = &engine->units[i];
        if (!unit_may_move(unit) && unit->config->kind->end_glides)
            unit->config->kind->end_glides(unit);
    }
}

static int64_t active_after(const struct unit *unit, const struct unit_config *next)
{
    return unit->preset.active <= next->presets.count ? unit->preset.active : 0;
}

const struct unit_config *preset_tuning_after(const struct unit *unit,
                                              const struct unit_config *next)
{
    return unit_tuning(next, active_after(unit, next));
}

void presets_apply(struct engine *engine, const struct engine_config *loaded, unit_mask gliding)
{
    struct engine_config next = *loaded;
    bool has_presets = false;
    for (int i = 0; i < next.unit_count; i++) {
        struct unit *unit = &engine->units[i];
        unit->preset.active = active_after(unit, loaded->units[i]);
        if (unit->preset.wanted > loaded->units[i]->presets.count)
            unit->preset.wanted = unit->preset.active;
        unit->out->active_preset = (double)unit->preset.active;
        next.units[i] = unit_tuning(loaded->units[i], unit->preset.active);
        has_presets |= unit->preset.active != 0;
    }
    FOR_EACH_BIT (i, gliding) {
        const struct unit_kind *kind = next.units[i]->kind;
        kind->retune(engine, &next, (struct unit_span){kind, (int)i, 1});
    }

    for (int i = 0; i < next.unit_count; i++)
        engine->units[i].config = next.units[i];
    engine->with_presets = next;
    engine->config = has_presets ? &engine->with_presets : loaded;
    engine->loaded = loaded;
    engine->tuning_changes++;
    for (int i = 0; i < next.kind_count; i++)
        if (next.kinds[i].kind->follow_tunings)
            next.kinds[i].kind->follow_tunings(engine, next.kinds[i]);
}
