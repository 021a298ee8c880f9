#include "admitctl/csv/input_columns.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "admitctl/csv/heading.h"
#include "config/paths.h"

#define MOST_NAMES_LISTED 20

struct matcher {
    struct input_columns *columns;
    const struct config *config;
    const struct log_file *log;
    struct error *error;
};

static bool find_signal(const struct config *config, const char *path, struct signal_ref *found)
{
    size_t length = strcspn(path, "/");
    bool any = false;
    for (int unit = 0; path[length] && unit < config->engine.unit_count; unit++) {
        const char *name = config->engine.units[unit]->name;
        if (strlen(name) != length || strncasecmp(name, path, length) != 0 ||
            (any && strncmp(name, path, length) != 0))
            continue;
        const struct signal_table *table = unit_table(config->engine.units[unit]);
        int slot = signal_slot(table, path + length + 1);
        for (int other = 0; slot < 0 && other < table->count; other++)
            if (strcasecmp(table->at[other].path, path + length + 1) == 0)
                slot = other;
        if (slot >= 0 && unit_has_signal(config->engine.units[unit], slot)) {
            *found = (struct signal_ref){unit, slot};
            any = true;
        }
    }
    return any;
}

static bool knows_column(const char *name, void *config)
{
    struct signal_ref signal;
    return find_signal(config, split_heading(name).name, &signal);
}

#define REFUSE_HEADER(matcher, ...)                                                                \
    (error_set((matcher)->error, __VA_ARGS__),                                                     \
     error_prefix((matcher)->error, "%s:%ld: ", csv_file_name((matcher)->log->table),              \
                  csv_line((matcher)->log->table)),                                                \
     false)

static bool use_as_input(struct matcher *matcher, int channel, struct signal_ref signal)
{
    const struct log_channel *channels = matcher->log->channels;
    int *feeder = &matcher->columns->channel[signal.unit][signal.slot];
    if (matcher->columns->fed[signal.unit] & BIT(signal.slot))
        return REFUSE_HEADER(matcher, "columns %d and %d both feed %s",
                             channels[*feeder].column + 1, channels[channel].column + 1,
                             signal_path(matcher->config, signal).text);
    matcher->columns->fed[signal.unit] |= BIT(signal.slot);
    *feeder = channel;
    return true;
}

static bool is_input(const struct config *config, struct signal_ref signal)
{
    return signal.slot < unit_table(config->engine.units[signal.unit])->input_count;
}

static bool can_be_fed(const struct config *config, struct signal_ref signal)
{
    return is_input(config, signal) &&
           !(config->engine.units[signal.unit]->plan.from_signals & BIT(signal.slot));
}

static bool use_mapped(struct matcher *matcher, int channel)
{
    const char *path = matcher->log->channels[channel].name;
    struct signal_ref signal;
    if (!config_find_signal(matcher->config, path, &signal, matcher->error))
        return false;
    if (!can_be_fed(matcher->config, signal))
        return FAIL(matcher->error, "%s is %s", path,
                    is_input(matcher->config, signal) ? "connected to a signal already"
                                                      : "an output");
    return use_as_input(matcher, channel, signal);
}

/* A misspelt path must not pass as an extra column. */
static bool looks_like_path(const struct config *config, const char *name)
{
    size_t length = strcspn(name, "/");
    for (int unit = 0; name[length] && unit < config->engine.unit_count; unit++)
        if (strlen(config->engine.units[unit]->name) == length &&
            strncasecmp(config->engine.units[unit]->name, name, length) == 0)
            return true;
    return strcasestr(name, "/admittance/") || strcasestr(name, "/actuator/");
}

static bool match_by_name(struct matcher *matcher, struct buffer *unused)
{
    int unused_count = 0;
    for (int channel = 0; channel < matcher->log->channel_count; channel++) {
        const char *name = matcher->log->channels[channel].name;
        struct heading heading = split_heading(name);
        struct signal_ref signal;
        bool is_signal = find_signal(matcher->config, heading.name, &signal), ok = true;
        if (matcher->log->channels[channel].map)
            continue;
        if (is_signal && can_be_fed(matcher->config, signal)) {
            ok = use_as_input(matcher, channel, signal);
        } else if (!is_signal && looks_like_path(matcher->config, heading.name)) {
            config_find_signal(matcher->config, heading.name, &signal, matcher->error);
            struct error cause = *matcher->error;
            ok = REFUSE_HEADER(matcher, "column %d: %.900s",
                               matcher->log->channels[channel].column + 1, cause.text);
        } else if (++unused_count <= MOST_NAMES_LISTED) {
            buffer_printf(unused, "%s%.60s%s", unused_count > 1 ? ", " : "", name,
                          unused_count == MOST_NAMES_LISTED ? ", ..." : "");
        }
        if (!ok)
            return false;
    }
    return true;
}

static bool match_columns(struct matcher *matcher)
{
    for (int channel = 0; channel < matcher->log->channel_count; channel++) {
        const char *map = matcher->log->channels[channel].map;
        if (map && !use_mapped(matcher, channel)) {
            error_prefix(matcher->error, "--map %s: ", map);
            return false;
        }
    }
    struct buffer unused = {0};
    bool ok = match_by_name(matcher, &unused), feeds = false;
    for (int unit = 0; unit < MAX_UNITS; unit++)
        feeds |= matcher->columns->fed[unit] != 0;

    if (ok && !feeds && unused.size)
        ok = REFUSE_HEADER(matcher,
                           "no column is headed by the path of a free input; use --map "
                           "COLUMN=PATH. The columns are: %s",
                           unused.data);
    else if (ok && unused.size)
        fprintf(stderr, "%s: columns not used: %s\n", csv_file_name(matcher->log->table),
                unused.data);
    else if (ok && !feeds)
        fprintf(stderr, "%s: no column feeds an input, so it gives only the length of the run\n",
                csv_file_name(matcher->log->table));
    buffer_free(&unused);
    return ok;
}

bool input_columns_open(struct input_columns *columns, struct log_file *log, const char *path,
                        const struct config *config, const struct invocation *call,
                        struct error *error)
{
    *columns = (struct input_columns){0};
    struct log_use use = {knows_column, (void *)config, .answers_rows = csv_is_dialogue(path)};
    return log_file_open(log, path, call, use, error) &&
           match_columns(&(struct matcher){columns, config, log, error});
}
