#include "engine/engine.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "engine/presets.h"
#include "engine/supervisor.h"

struct engine *engine_create(const struct engine_config *config, bool offline)
{
    struct engine *engine = allocate(1, sizeof *engine);
    *engine = (struct engine){.config = config,
                              .loaded = config,
                              .offline = offline,
                              .signals = allocate(config->signal_count, sizeof *engine->signals),
                              .units = allocate(config->unit_count, sizeof *engine->units)};
    for (int i = 0; i < config->unit_count; i++) {
        struct unit *unit = &engine->units[i];
        const struct signal_table *table = unit_table(config->units[i]);
        unit->config = config->units[i];
        unit->signals = engine->signals + unit->config->plan.first_signal;
        unit->out = (struct unit_outputs *)(unit->signals + table->input_count);
        for (int slot = 0; slot < table->input_count; slot++)
            unit->signals[slot] = table->at[slot].row->initial;
        unit->start.needs_edge = !offline && unit_guards_run(unit->config);
    }
    /* The configuration may be gone by the time that the engine is destroyed. */
    for (int i = 0; i < config->kind_count; i++) {
        engine->shared[i] = config->kinds[i].kind->create(engine, config->kinds[i]);
        engine->destroy[i] = config->kinds[i].kind->destroy;
    }
    return engine;
}

void engine_destroy(struct engine *engine)
{
    if (!engine)
        return;
    for (int i = 0; i < MAX_KINDS && engine->destroy[i]; i++)
        engine->destroy[i](engine->shared[i]);
    free(engine->signals);
    free(engine->units);
    free(engine);
}

void engine_step(struct engine *engine, const struct input_frame *frame)
{
    supervisor_begin_tick(engine, frame);
    for (int i = 0; i < engine->config->kind_count; i++) {
        struct unit_span span = engine->config->kinds[i];
        if (span.count)
            span.kind->step(engine, frame, span);
    }
    supervisor_end_tick(engine, frame);
}

/* Under a hand, the client's number must not come to mean another tuning. */
static bool loses_preset(const struct unit *unit, const struct unit_config *next)
{
    const char *name = unit_preset_name(unit->config, unit->preset.active),
               *next_name = unit_preset_name(next, unit->preset.active);
    return name && unit_may_move(unit) && (!next_name || strcmp(name, next_name) != 0);
}

/* An obstacle is a unit's number, plus MAX_UNITS times that of the preset that it would lose. */
int engine_retune_obstacle(const struct engine *engine, const struct engine_config *next)
{
    for (int i = 0; i < next->unit_count; i++) {
        const struct unit_kind *kind = next->units[i]->kind;
        const struct unit *unit = &engine->units[i];
        if (loses_preset(unit, next->units[i]))
            return i + MAX_UNITS * (int)unit->preset.active;
        if (kind->refuses && kind->refuses(unit, preset_tuning_after(unit, next->units[i])))
            return i;
    }
    return -1;
}

void engine_explain_obstacle(const struct engine_config *next, int obstacle, struct error *error)
{
    const struct unit_config *unit = next->units[obstacle % MAX_UNITS];
    int number = obstacle / MAX_UNITS;
    const char *name = unit_preset_name(unit, number);
    if (number)
        error_set(error,
                  "%s/presets: the %s is running with preset %d, which would %s%s; stop it or "
                  "select another preset first",
                  unit->name, unit->kind->name, number, name ? "become " : "be gone",
                  name ? name : "");
    else
        unit->kind->explain_refusal(unit, error);
}

unit_mask engine_retune_overruns(const struct engine *engine, const struct engine_config *next)
{
    unit_mask overruns = 0;
    for (int i = 0; i < next->unit_count; i++) {
        const struct unit_kind *kind = next->units[i]->kind;
        const struct unit *unit = &engine->units[i];
        if (kind->would_overrun &&
            kind->would_overrun(unit, preset_tuning_after(unit, next->units[i])))
            overruns |= BIT(i);
    }
    return overruns;
}

void engine_retune(struct engine *engine, const struct engine_config *next)
{
    presets_apply(engine, next, low_bits(next->unit_count));
}

void engine_adopt_tuning(struct engine *engine, const struct engine_config *next)
{
    engine_retune(engine, next);
    for (int i = 0; i < next->unit_count; i++)
        if (next->units[i]->kind->end_glides)
            next->units[i]->kind->end_glides(&engine->units[i]);
}

bool engine_is_stopping(const struct engine *engine)
{
    for (int i = 0; i < engine->config->unit_count; i++)
        if (unit_is(&engine->units[i], STATE_STOPPING))
            return true;
    return false;
}

bool engine_is_at_rest(const struct engine *engine)
{
    for (int i = 0; i < engine->config->unit_count; i++)
        if (unit_may_move(&engine->units[i]))
            return false;
    return true;
}
