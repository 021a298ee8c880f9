#include "engine/snapshot.h"

#include <string.h>

#include "engine/presets.h"

static const struct state_part common_parts[] = {
    PART_UP_TO("supervisor", COMMON_HOME, struct unit, supervisor, supervisor.age),
    WHOLE_PART("supervisor/age", COMMON_HOME, struct unit, supervisor.age),
    WHOLE_PART("start", COMMON_HOME, struct unit, start),
    WHOLE_PART("tare", COMMON_HOME, struct unit, tare_is_unconfirmed),
    WHOLE_PART("preset", COMMON_HOME, struct unit, preset),
};

const struct state_part *state_part_at(const struct unit_kind *kind, int index)
{
    if (index < COUNT_OF(common_parts))
        return &common_parts[index];
    const struct state_part *part = &kind->parts[index - COUNT_OF(common_parts)];
    return part->name ? part : NULL;
}

static void *home_of(const struct unit *unit, int home, bool even_unused)
{
    const struct unit_kind *kind = unit->config->kind;
    if (home <= 0)
        return home == COMMON_HOME ? (void *)unit : unit->state;
    return kind->home_sizes[home] ? kind->home(unit, home, even_unused) : NULL;
}

/* An image is all signals, every struct unit, a mask of homes for each unit, then those homes. */
void snapshot_copy(const struct engine *engine, snapshot_sink *put, void *context)
{
    const struct engine_config *config = engine->config;
    uint64_t homes[MAX_UNITS];
    for (int i = 0; i < config->unit_count; i++) {
        homes[i] = 0;
        for (int home = 0; home < MAX_HOMES; home++)
            homes[i] |= home_of(&engine->units[i], home, false) ? BIT(home) : 0;
    }
    put(context, engine->signals, config->signal_count * sizeof *engine->signals);
    put(context, engine->units, config->unit_count * sizeof *engine->units);
    put(context, homes, config->unit_count * sizeof *homes);
    for (int i = 0; i < config->unit_count; i++)
        FOR_EACH_BIT (home, homes[i])
            put(context, home_of(&engine->units[i], (int)home, false),
                config->units[i]->kind->home_sizes[home]);
}

size_t snapshot_encode(const struct engine_config *config, const void *image, uint64_t *words)
{
    const double *signals = image;
    const char *units = (const char *)(signals + config->signal_count);
    const uint64_t *masks = (const uint64_t *)(units + config->unit_count * sizeof(struct unit));
    const char *next = (const char *)(masks + config->unit_count);
    uint64_t *out = words;
    for (int i = 0; i < config->unit_count; i++) {
        const struct unit_kind *kind = config->units[i]->kind;
        const char *homes[MAX_HOMES] = {0};
        FOR_EACH_BIT (home, masks[i]) {
            homes[home] = next;
            next += kind->home_sizes[home];
        }
        out = mempcpy(out, signals + config->units[i]->plan.first_signal,
                      kind->signals->count * sizeof *signals);
        const struct state_part *part;
        for (int number = 0; (part = state_part_at(kind, number)); number++) {
            const char *home =
                part->home == COMMON_HOME ? units + i * sizeof(struct unit) : homes[part->home];
            *out++ = home ? part->size / sizeof *out : 0;
            if (home)
                out = mempcpy(out, home + part->offset, part->size);
        }
    }
    return out - words;
}

size_t snapshot_size_limit(const struct engine_config *config)
{
    size_t size = config->signal_count * sizeof(double);
    for (int i = 0; i < config->unit_count; i++) {
        const struct unit_config *unit = config->units[i];
        size += sizeof(struct unit) + sizeof(uint64_t);
        for (int number = 0; state_part_at(unit->kind, number); number++)
            size += sizeof(uint64_t);
        for (int home = 0; home < MAX_HOMES; home++)
            size += unit->plan.unused_homes & BIT(home) ? 0 : unit->kind->home_sizes[home];
    }
    return size;
}

void snapshot_load_part(struct unit *unit, const struct state_part *part, const uint64_t *words,
                        size_t count)
{
    size_t size = count * sizeof *words;
    memcpy((char *)home_of(unit, part->home, true) + part->offset, words,
           size < part->size ? size : part->size);
}

bool snapshot_finish(struct engine *engine)
{
    for (int i = 0; i < engine->config->unit_count; i++) {
        const struct unit *unit = &engine->units[i];
        uint64_t most = (uint64_t)unit->config->presets.count;
        if ((uint64_t)unit->preset.active > most || (uint64_t)unit->preset.wanted > most)
            return false;
    }
    presets_apply(engine, engine->loaded, 0);
    for (const struct unit *unit = engine->units; unit < engine->units + engine->config->unit_count;
         unit++)
        if ((uint64_t)unit->supervisor.state >= STATE_COUNT ||
            (uint64_t)unit->supervisor.fault >= FAULT_COUNT ||
            (unit->config->kind->is_sound && !unit->config->kind->is_sound(unit)))
            return false;
    return true;
}
