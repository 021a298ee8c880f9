#include "config/paths.h"

#include <stdio.h>
#include <string.h>

#include "schema/nearest.h"

/* From SLOT_CONTROL_WORD on. */
static const char *const word_names[] = {"control", "status", "tick"};

struct search {
    const char *path;
    struct found_param *found;
};

static bool names_by_alias(const struct visit *visit, const char *path)
{
    size_t folder = strlen(visit->path) - strlen(visit->param->key);
    return visit->param->alias && strncmp(visit->path, path, folder) == 0 &&
           strcmp(path + folder, visit->param->alias) == 0;
}

static void match_param(const struct visit *visit, void *context)
{
    struct search *search = context;
    if (strcmp(visit->path, search->path) != 0 && !names_by_alias(visit, search->path))
        return;
    *search->found = (struct found_param){.param = visit->param,
                                          .field = visit->field,
                                          .needs_restart = visit->needs_restart,
                                          .preset = visit->preset};
    snprintf(search->found->path, sizeof search->found->path, "%s", visit->path);
}

static void offer_param(const struct visit *visit, void *nearest)
{
    nearest_offer(nearest, visit->path);
}

bool config_find_param(const struct config *config, const char *path, struct found_param *found,
                       struct error *error)
{
    found->param = NULL;
    param_walk(&config_root, config, "", match_param, &(struct search){path, found});
    if (found->param)
        return true;

    struct signal_ref signal;
    if (config_find_signal(config, path, &signal, error))
        return FAIL(error, "%s: this is a signal, not a parameter", path);
    struct nearest nearest = nearest_to(path);
    param_walk(&config_root, config, "", offer_param, &nearest);
    return FAIL(error, "%.200s: no such parameter; the nearest is '%s'", path, nearest.word);
}

static bool is_named(const char *name, const char *text, size_t length)
{
    return strlen(name) == length && strncmp(name, text, length) == 0;
}

static int unit_named(const struct config *config, const char *name, size_t length)
{
    for (int i = 0; i < config->engine.unit_count; i++)
        if (is_named(config->engine.units[i]->name, name, length))
            return i;
    return -1;
}

int config_find_unit(const struct config *config, const char *name, struct error *error)
{
    int unit = unit_named(config, name, strlen(name));
    if (unit < 0) {
        struct nearest nearest = nearest_to(name);
        for (int i = 0; i < config->engine.unit_count; i++)
            nearest_offer(&nearest, config->engine.units[i]->name);
        error_set(error, "no axis or arm is named '%.200s'; the nearest is '%s'", name,
                  nearest.word);
    }
    return unit;
}

int config_find_device(const struct config *config, const char *name, size_t length)
{
    for (int i = 0; i < config->devices.count; i++)
        if (is_named(config_device(config, i)->name, name, length))
            return i;
    return -1;
}

struct signal_path signal_path(const struct config *config, struct signal_ref signal)
{
    struct signal_path path;
    snprintf(path.text, sizeof path.text, "%s/%s", config->engine.units[signal.unit]->name,
             signal.slot < MAX_SIGNALS ? signal_entry_of(&config->engine, signal)->path
                                       : word_names[signal.slot - SLOT_CONTROL_WORD]);
    return path;
}

bool config_find_signal(const struct config *config, const char *path, struct signal_ref *signal,
                        struct error *error)
{
    size_t length = strcspn(path, "/");
    int named = unit_named(config, path, length);
    *signal = (struct signal_ref){
        named, named >= 0 && path[length]
                   ? signal_slot(unit_table(config->engine.units[named]), path + length + 1)
                   : -1};
    if (signal->unit >= 0 && signal->slot >= 0) {
        const struct unit_config *unit = config->engine.units[signal->unit];
        return unit_has_signal(unit, signal->slot) ||
               FAIL(error, "'%s' does not exist, as %s %s has no %s", path, unit->kind->name,
                    unit->name, unit_block_name(unit, signal->slot));
    }

    struct nearest nearest = nearest_to(path);
    for (int unit = 0; unit < config->engine.unit_count; unit++)
        for (int slot = 0; slot < unit_table(config->engine.units[unit])->count; slot++)
            if ((signal->unit < 0 || unit == signal->unit) &&
                unit_has_signal(config->engine.units[unit], slot))
                nearest_offer(&nearest, signal_path(config, (struct signal_ref){unit, slot}).text);
    return FAIL(error, "'%.200s' is not a signal; the nearest is '%s'", path, nearest.word);
}

bool config_find_register_signal(const struct config *config, const char *path,
                                 struct signal_ref *signal, struct error *error)
{
    size_t length = strcspn(path, "/");
    int unit = unit_named(config, path, length);
    for (int i = 0; unit >= 0 && path[length] && i < COUNT_OF(word_names); i++) {
        if (strcmp(path + length + 1, word_names[i]) == 0) {
            *signal = (struct signal_ref){unit, SLOT_CONTROL_WORD + i};
            return true;
        }
    }
    return config_find_signal(config, path, signal, error);
}
