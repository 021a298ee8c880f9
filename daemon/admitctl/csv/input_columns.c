#include "admitctl/csv/input_columns.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "admitctl/csv/heading.h"
#include "base/memory.h"
#include "config/paths.h"
#include "schema/nearest.h"

#define MOST_NAMES_LISTED 20

struct matcher {
    struct input_columns *columns;
    const struct config *config;
    const struct invocation *call;
    struct csv_reader *reader;
    bool *mapped; /* for each column */
    struct error *error;
};

static bool find_signal(const struct config *config, const char *path, struct signal_ref *found)
{
    size_t length = strcspn(path, "/");
    bool any = false;
    for (int axis = 0; path[length] && axis < config->engine.axis_count; axis++) {
        const char *name = config->engine.axes[axis].name;
        if (strlen(name) != length || strncasecmp(name, path, length) != 0 ||
            (any && strncmp(name, path, length) != 0))
            continue;
        int slot = signal_slot(path + length + 1);
        for (int other = 0; slot < 0 && other < SIGNAL_COUNT; other++)
            if (strcasecmp(signal_table[other].path, path + length + 1) == 0)
                slot = other;
        if (slot >= 0 && axis_has_signal(&config->engine.axes[axis], slot)) {
            *found = (struct signal_ref){axis, slot};
            any = true;
        }
    }
    return any;
}

static const char *map_option(const struct invocation *call, int index)
{
    return strcmp(call->options[index].name, "map") == 0 ? call->options[index].value : NULL;
}

static bool map_names(const char *map, const char *column, bool any_case)
{
    size_t length = strrchr(map, '=') - map;
    return strlen(column) == length && (any_case ? strncasecmp : strncmp)(map, column, length) == 0;
}

static bool knows_column(const char *name, void *context)
{
    const struct matcher *matcher = context;
    for (int i = 0; i < matcher->call->option_count; i++)
        if (map_option(matcher->call, i) && map_names(map_option(matcher->call, i), name, true))
            return true;
    struct signal_ref signal;
    return find_signal(matcher->config, split_heading(name).name, &signal);
}

#define REFUSE_HEADER(matcher, ...)                                                                \
    (error_set((matcher)->error, __VA_ARGS__),                                                     \
     error_prefix((matcher)->error, "%s:%ld: ", csv_file_name((matcher)->reader),                  \
                  csv_line((matcher)->reader)),                                                    \
     false)

static bool use_as_time(struct matcher *matcher, int column, const char *unit)
{
    const char *name = csv_column_name(matcher->reader, column);
    if (matcher->columns->time >= 0)
        return REFUSE_HEADER(matcher, "both '%s' and '%s' could be the time; use --map COLUMN=time",
                             csv_column_name(matcher->reader, matcher->columns->time), name);
    matcher->columns->time = column;
    matcher->columns->time_units_per_second = units_per_second(unit);
    return matcher->columns->time_units_per_second > 0 ||
           REFUSE_HEADER(matcher, "column '%s': the time's unit must be s, ms, us or ns", name);
}

static bool use_as_input(struct matcher *matcher, int column, struct signal_ref signal)
{
    int *feeder = &matcher->columns->column[signal.axis][signal.slot];
    if (matcher->columns->fed[signal.axis] & BIT(signal.slot))
        return REFUSE_HEADER(matcher, "columns %d and %d both feed %s", *feeder + 1, column + 1,
                             signal_path(matcher->config, signal).text);
    matcher->columns->fed[signal.axis] |= BIT(signal.slot);
    *feeder = column;
    return true;
}

static bool can_be_fed(const struct config *config, struct signal_ref signal)
{
    return signal.slot < INPUT_COUNT &&
           !(config->engine.axes[signal.axis].plan.from_signals & BIT(signal.slot));
}

static int find_mapped_column(struct matcher *matcher, const char *map)
{
    int count = csv_column_count(matcher->reader);
    for (int any_case = 0; any_case <= 1; any_case++) {
        int found = -1;
        for (int column = 0; column < count; column++) {
            if (!map_names(map, csv_column_name(matcher->reader, column), any_case))
                continue;
            if (found >= 0) {
                error_set(matcher->error, "columns %d and %d both have that name", found + 1,
                          column + 1);
                return -1;
            }
            found = column;
        }
        if (found >= 0)
            return found;
    }
    char *wanted = duplicate(map);
    *strrchr(wanted, '=') = '\0';
    struct nearest nearest = nearest_to(wanted);
    for (int column = 0; column < count; column++)
        nearest_offer(&nearest, csv_column_name(matcher->reader, column));
    error_set(matcher->error, "%s has no such column; the nearest is '%s'",
              csv_file_name(matcher->reader), nearest.word);
    free(wanted);
    return -1;
}

static bool apply_map(struct matcher *matcher, const char *map)
{
    int column = find_mapped_column(matcher, map);
    if (column < 0)
        return false;
    matcher->mapped[column] = true;

    const char *path = strrchr(map, '=') + 1;
    struct heading target = split_heading(path);
    if (is_time_heading(&target)) {
        struct heading own = split_heading(csv_column_name(matcher->reader, column));
        is_time_heading(&own);
        return use_as_time(matcher, column, target.unit[0] ? target.unit : own.unit);
    }
    struct signal_ref signal;
    if (!config_find_signal(matcher->config, path, &signal, matcher->error))
        return false;
    if (!can_be_fed(matcher->config, signal))
        return FAIL(matcher->error, "%s is %s", path,
                    signal.slot < INPUT_COUNT ? "connected to a signal already" : "an output");
    return use_as_input(matcher, column, signal);
}

/* A misspelt path must not pass as an extra column. */
static bool looks_like_path(const struct config *config, const char *name)
{
    size_t length = strcspn(name, "/");
    for (int axis = 0; name[length] && axis < config->engine.axis_count; axis++)
        if (strlen(config->engine.axes[axis].name) == length &&
            strncasecmp(config->engine.axes[axis].name, name, length) == 0)
            return true;
    return strcasestr(name, "/admittance/") || strcasestr(name, "/actuator/");
}

static bool match_by_name(struct matcher *matcher, struct buffer *unused)
{
    bool time_is_mapped = matcher->columns->time >= 0;
    int unused_count = 0;
    for (int column = 0; column < csv_column_count(matcher->reader); column++) {
        const char *name = csv_column_name(matcher->reader, column);
        struct heading heading = split_heading(name);
        struct signal_ref signal;
        bool is_signal = find_signal(matcher->config, heading.name, &signal), ok = true;
        if (matcher->mapped[column] || !*name)
            continue;
        if (is_signal && can_be_fed(matcher->config, signal)) {
            ok = use_as_input(matcher, column, signal);
        } else if (!time_is_mapped && is_time_heading(&heading)) {
            ok = use_as_time(matcher, column, heading.unit);
        } else if (!is_signal && looks_like_path(matcher->config, heading.name)) {
            config_find_signal(matcher->config, heading.name, &signal, matcher->error);
            struct error cause = *matcher->error;
            ok = REFUSE_HEADER(matcher, "column %d: %.900s", column + 1, cause.text);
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
    for (int i = 0; i < matcher->call->option_count; i++) {
        const char *map = map_option(matcher->call, i);
        if (map && !apply_map(matcher, map)) {
            error_prefix(matcher->error, "--map %s: ", map);
            return false;
        }
    }
    struct buffer unused = {0};
    bool ok = match_by_name(matcher, &unused), feeds = false;
    for (int axis = 0; axis < MAX_AXES; axis++)
        feeds |= matcher->columns->fed[axis] != 0;

    if (ok && !feeds && unused.size)
        ok = REFUSE_HEADER(matcher,
                           "no column is headed by the path of a free input; use --map "
                           "COLUMN=PATH. The columns are: %s",
                           unused.data);
    else if (ok && unused.size)
        fprintf(stderr, "%s: columns not used: %s\n", csv_file_name(matcher->reader), unused.data);
    else if (ok && !feeds)
        fprintf(stderr, "%s: no column feeds an input, so it gives only the length of the run\n",
                csv_file_name(matcher->reader));
    buffer_free(&unused);
    return ok;
}

struct csv_reader *input_columns_open(struct input_columns *columns, const char *path,
                                      const struct config *config, const struct invocation *call,
                                      struct error *error)
{
    *columns = (struct input_columns){.time = -1};
    struct matcher matcher = {.columns = columns, .config = config, .call = call, .error = error};
    matcher.reader = csv_open(path, knows_column, &matcher, error);
    if (!matcher.reader)
        return NULL;

    matcher.mapped = allocate(csv_column_count(matcher.reader), sizeof(bool));
    bool ok = match_columns(&matcher);
    free(matcher.mapped);
    if (ok)
        return matcher.reader;
    csv_close(matcher.reader);
    return NULL;
}
