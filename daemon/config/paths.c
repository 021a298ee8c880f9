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
    *search->found = (struct found_param){
        .param = visit->param, .field = visit->field, .needs_restart = visit->needs_restart};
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

static int axis_named(const struct config *config, const char *name, size_t length)
{
    for (int i = 0; i < config->engine.axis_count; i++)
        if (is_named(config->engine.axes[i].name, name, length))
            return i;
    return -1;
}

int config_find_axis(const struct config *config, const char *name, struct error *error)
{
    int axis = axis_named(config, name, strlen(name));
    if (axis < 0) {
        struct nearest nearest = nearest_to(name);
        for (int i = 0; i < config->engine.axis_count; i++)
            nearest_offer(&nearest, config->engine.axes[i].name);
        error_set(error, "no axis is named '%.200s'; the nearest is '%s'", name, nearest.word);
    }
    return axis;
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
    snprintf(path.text, sizeof path.text, "%s/%s", config->engine.axes[signal.axis].name,
             signal.slot < SIGNAL_COUNT ? signal_table[signal.slot].path
                                        : word_names[signal.slot - SIGNAL_COUNT]);
    return path;
}

bool config_find_signal(const struct config *config, const char *path, struct signal_ref *signal,
                        struct error *error)
{
    size_t length = strcspn(path, "/");
    *signal = (struct signal_ref){axis_named(config, path, length),
                                  path[length] ? signal_slot(path + length + 1) : -1};
    if (signal->axis >= 0 && signal->slot >= 0) {
        const struct axis_config *axis = &config->engine.axes[signal->axis];
        return axis_has_signal(axis, signal->slot) ||
               FAIL(error, "'%s' does not exist, as axis %s has no %s model", path, axis->name,
                    axis->admittance.present ? "actuator" : "admittance");
    }

    struct nearest nearest = nearest_to(path);
    for (int axis = 0; axis < config->engine.axis_count; axis++)
        for (int slot = 0; slot < SIGNAL_COUNT; slot++)
            if ((signal->axis < 0 || axis == signal->axis) &&
                axis_has_signal(&config->engine.axes[axis], slot))
                nearest_offer(&nearest, signal_path(config, (struct signal_ref){axis, slot}).text);
    return FAIL(error, "'%.200s' is not a signal; the nearest is '%s'", path, nearest.word);
}

bool config_find_register_signal(const struct config *config, const char *path,
                                 struct signal_ref *signal, struct error *error)
{
    size_t length = strcspn(path, "/");
    int axis = axis_named(config, path, length);
    for (int i = 0; axis >= 0 && path[length] && i < COUNT_OF(word_names); i++) {
        if (strcmp(path + length + 1, word_names[i]) == 0) {
            *signal = (struct signal_ref){axis, SLOT_CONTROL_WORD + i};
            return true;
        }
    }
    return config_find_signal(config, path, signal, error);
}
