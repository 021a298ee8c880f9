#include "config/presets.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "config/kinds.h"

#define MAX_UNIT_ROWS 48
#define TUNING offsetof(struct preset, tuning)

static struct kind_rows {
    const struct unit_kind *kind;
    const struct param *presets;
    struct param of_unit[MAX_UNIT_ROWS + 2], of_preset[MAX_UNIT_ROWS + 2];
} all_rows[MAX_KINDS];

static int count_values(const struct param *rows)
{
    int count = 0;
    for (; rows->key; rows++)
        count += rows->type == PARAM_GROUP ? count_values(rows->members) : 1;
    return count;
}

static void insist(bool holds, const struct unit_kind *kind)
{
    if (holds)
        return;
    fprintf(stderr, "the kind %s passes MAX_UNIT_ROWS or MAX_OVERRIDES\n", kind->name);
    abort();
}

const struct param *rows_with_presets(const struct unit_kind *kind)
{
    struct kind_rows *rows = all_rows;
    while (rows->kind)
        rows++;
    rows->kind = kind;
    struct param *of_unit = rows->of_unit, *of_preset = rows->of_preset;
    *of_preset++ = (struct param){TEXT_ROW("name", struct preset, name),
                                  .flags = REQUIRED | IDENTIFIER | RESTART,
                                  .help = "It stands in paths: up to 31 letters, digits, _ or -"};
    for (const struct param *row = kind->list.members; row->key; row++) {
        insist(row < kind->list.members + MAX_UNIT_ROWS, kind);
        *of_unit++ = *row;
        if (row->flags & IN_PRESETS) {
            *of_preset = *row;
            of_preset++->offset += TUNING;
        }
    }
    insist(count_values(rows->of_preset) <= MAX_OVERRIDES, kind);
    rows->presets = of_unit;
    *of_unit = (struct param){
        UNIT_ROW("presets", LIST, presets),
        .flags = NAMED_ITEMS | PRESET_ITEMS,
        .members = rows->of_preset,
        .size = preset_size(kind),
        RANGE(0, MAX_PRESETS),
        .help = "Other tunings, which the input preset selects. Each has a name, and the values "
                "that differ from the unit's own"};
    return rows->of_unit;
}

static size_t field_size(const struct param *param)
{
    static const size_t sizes[] = {
        [PARAM_NUMBER] = sizeof(double),      [PARAM_DURATION] = sizeof(double),
        [PARAM_INTEGER] = sizeof(int),        [PARAM_BOOL] = sizeof(bool),
        [PARAM_CHOICE] = sizeof(int),         [PARAM_NUMBERS] = sizeof(struct numbers),
        [PARAM_TEXTS] = sizeof(struct texts), [PARAM_LIST] = sizeof(struct list)};
    return param->type == PARAM_TEXT ? param->size : sizes[param->type];
}

void preset_mark(struct preset *preset, const struct param *param, const void *field,
                 bool overrides)
{
    if (param->type == PARAM_GROUP) {
        for (const struct param *row = param->members; row->key; row++)
            if (!(row->flags & RESTART))
                preset_mark(preset, row, param_field(row, field), overrides);
        return;
    }
    int index = preset_override_index(preset, field);
    if (index >= 0)
        preset->overrides[index] = preset->overrides[--preset->override_count];
    if (overrides)
        preset->overrides[preset->override_count++] = (struct override){
            (uint32_t)((const char *)field - (const char *)preset), (uint32_t)field_size(param)};
}

static void inherit(struct preset *preset, const struct unit_config *own, size_t size)
{
    char *merged = memcpy(allocate(1, size), own, size);
    for (int i = 0; i < preset->override_count; i++) {
        struct override override = preset->overrides[i];
        memcpy(merged + (override.offset - TUNING), (char *)preset + override.offset,
               override.size);
    }
    memcpy(preset->tuning, merged, size);
    free(merged);
}

struct section_check {
    struct loader *loader;
    const struct preset *preset;
    const char *own;
    bool ok;
};

/* Which sections a unit has decides its signals and its state, and those cannot change. */
static void check_section(const struct visit *visit, void *context)
{
    struct section_check *check = context;
    if (!check->ok || !(visit->param->flags & OPTIONAL) || visit->preset != check->preset)
        return;
    if (!*(const bool *)(check->own + ((char *)visit->field - (char *)check->preset->tuning)))
        check->ok = REFUSE(check->loader, visit->path, "",
                           "the unit's own tuning has no %s, and a preset cannot add it",
                           visit->param->key);
}

static bool inherit_all(struct loader *loader, const struct kind_rows *rows,
                        const struct unit_config *own)
{
    for (int i = 0; i < own->presets.count; i++) {
        struct preset *preset = list_item(rows->presets, &own->presets, i);
        struct section_check check = {loader, preset, (const char *)own, true};
        param_walk(rows->presets, preset, preset_path(own, preset->name).text, check_section,
                   &check);
        if (!check.ok && !loader->skips_errors)
            return false;
        inherit(preset, own, rows->kind->list.size);
    }
    return true;
}

bool presets_inherit(struct loader *loader)
{
    for (int kind = 0; unit_kinds[kind].kind; kind++) {
        const struct list *units = &loader->config->units[kind];
        for (int i = 0; i < units->count; i++)
            if (!inherit_all(loader, &all_rows[kind],
                             list_item(&unit_kinds[kind].kind->list, units, i)))
                return false;
    }
    return true;
}

static bool validate_preset(struct loader *loader, const struct unit_config *own, int number)
{
    const struct kind_row *row = kind_row_of(own);
    struct unit_config *tuning = unit_tuning(own, number);
    struct preset_path path = preset_path(own, unit_preset_name(own, number));
    loader->preset_path = path.text;
    bool ok = row->validate(loader, tuning) && (!row->link || row->link(loader, tuning));
    loader->preset_path = NULL;
    /* What it reads of other units is the same for all its tunings, and has been closed over. */
    tuning->plan.needs = own->plan.needs;
    return ok;
}

bool presets_validate(struct loader *loader)
{
    const struct engine_config *engine = &loader->config->engine;
    if (!presets_inherit(loader))
        return false;
    for (int i = 0; i < engine->unit_count; i++)
        for (int number = 1; number <= engine->units[i]->presets.count; number++)
            if (!validate_preset(loader, engine->units[i], number))
                return false;
    return true;
}
