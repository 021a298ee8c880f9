#include "admitctl/signal_list.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "config/paths.h"
#include "schema/walk.h"

static void add(struct signal_list *list, struct signal_ref signal)
{
    list->signals = reallocate(list->signals, (size_t)list->count + 1, sizeof signal);
    list->signals[list->count++] = signal;
}

static void add_below(struct signal_list *list, const struct config *config, const char *prefix,
                      bool with_inputs)
{
    for (int unit = 0; unit < config->engine.unit_count; unit++) {
        const struct signal_table *table = unit_table(config->engine.units[unit]);
        for (int slot = with_inputs ? 0 : table->input_count; slot < table->count; slot++) {
            struct signal_ref signal = {unit, slot};
            if (unit_has_signal(config->engine.units[unit], slot) &&
                path_is_within(signal_path(config, signal).text, prefix))
                add(list, signal);
        }
    }
}

static bool add_path(struct signal_list *list, const struct config *config, const char *path,
                     struct error *error)
{
    struct signal_ref signal;
    int before = list->count;
    if (config_find_signal(config, path, &signal, error))
        add(list, signal);
    else
        add_below(list, config, path, true);
    return list->count > before;
}

static bool add_paths(struct signal_list *list, const struct config *config, const char *text,
                      struct error *error)
{
    char *paths = duplicate(text), *rest = NULL;
    bool ok = true;
    for (char *path = strtok_r(paths, ", ", &rest); path && ok; path = strtok_r(NULL, ", ", &rest))
        ok = strcmp(path, "time") == 0 || add_path(list, config, path, error);
    free(paths);
    if (!ok)
        error_prefix(error, "--signals: ");
    return ok;
}

bool signal_list_choose(struct signal_list *list, const struct config *config,
                        const struct invocation *call, bool with_inputs, struct error *error)
{
    *list = (struct signal_list){0};
    if (!option_value(call, "signals"))
        add_below(list, config, "", with_inputs);
    for (int i = 0; i < call->option_count; i++)
        if (strcmp(call->options[i].name, "signals") == 0 &&
            !add_paths(list, config, call->options[i].value, error))
            return false;
    return true;
}

void signal_list_free(struct signal_list *list)
{
    free(list->signals);
    *list = (struct signal_list){0};
}
