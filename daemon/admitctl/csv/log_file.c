#include "admitctl/csv/log_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "admitctl/csv/heading.h"
#include "base/memory.h"
#include "schema/nearest.h"
#include "schema/units.h"

#define NO_COLUMN (-1)

static const char *map_option(const struct invocation *call, int index)
{
    return strcmp(call->options[index].name, "map") == 0 ? call->options[index].value : NULL;
}

/* 0 without --rate, and NAN for one that is no rate. */
static double rate_option(const struct invocation *call)
{
    const char *text = option_value(call, "rate");
    struct error ignored;
    double rate = 0;
    return !text || (parse_number(text, &rate, &ignored) && rate >= 1e-6 && rate <= 1e9) ? rate
                                                                                         : NAN;
}

bool log_options_check(const struct invocation *call)
{
    for (int i = 0; i < call->option_count; i++) {
        const char *map = map_option(call, i), *equals = map ? strrchr(map, '=') : NULL;
        if (map && (!equals || !equals[1])) {
            usage_error(call, "--map %s: write COLUMN=PATH", map);
            return false;
        }
    }
    if (isnan(rate_option(call)))
        usage_error(call, "--rate takes the rows a second, a number from 1e-6 to 1e9 such as 500");
    return !isnan(rate_option(call));
}

/* Loosely, the case is free, and so is the comment mark before a header such as %time. */
static bool map_names(const char *map, const char *name, bool loosely)
{
    map += loosely && !strchr("%#", *name) ? strspn(map, "%# ") : 0;
    size_t length = strrchr(map, '=') - map;
    return strlen(name) == length && (loosely ? strncasecmp : strncmp)(map, name, length) == 0;
}

static bool map_is_by_number(const char *map)
{
    return *map != '=' && map + strspn(map, "0123456789") == strrchr(map, '=');
}

static bool knows_column(const char *name, void *context)
{
    const struct log_file *log = context;
    for (int i = 0; i < log->call->option_count; i++) {
        const char *map = map_option(log->call, i);
        if (map && map_names(map, name, true))
            return true;
    }
    return log->use.knows && log->use.knows(name, log->use.context);
}

static bool find_column(const struct csv_reader *table, const char *map, int *found,
                        struct error *error)
{
    int count = csv_column_count(table);
    *found = NO_COLUMN;
    for (int loosely = 0; loosely <= 1 && *found < 0; loosely++) {
        for (int column = 0; column < count; column++) {
            if (!map_names(map, csv_column_name(table, column), loosely))
                continue;
            if (*found >= 0)
                return FAIL(error, "columns %d and %d both have that name; give the number instead",
                            *found + 1, column + 1);
            *found = column;
        }
    }
    if (*found >= 0)
        return true;
    if (map_is_by_number(map)) {
        long number = strtol(map, NULL, 10);
        *found = (int)(number - 1);
        return (number >= 1 && number <= count) ||
               FAIL(error, "%s has columns 1 to %d", csv_file_name(table), count);
    }
    char *wanted = duplicate(map);
    *strrchr(wanted, '=') = '\0';
    struct nearest nearest = nearest_to(wanted);
    for (int column = 0; column < count; column++)
        nearest_offer(&nearest, csv_column_name(table, column));
    error_set(error, "%s has no such column; the nearest is '%s'", csv_file_name(table),
              nearest.word);
    free(wanted);
    return false;
}

static void add_channel(struct log_file *log, const char *name, const char *map, int column)
{
    log->channels = grow_for_one(log->channels, log->channel_count, sizeof *log->channels);
    log->channels[log->channel_count++] = (struct log_channel){name, map, column, NO_COLUMN};
}

static bool apply_map(struct log_file *log, const char *map, bool *taken, struct error *error)
{
    int column;
    const char *target = strrchr(map, '=') + 1;
    if (!find_column(log->table, map, &column, error))
        return false;
    taken[column] = true;
    if (heading_names_time(target))
        return log_time_use(&log->timing, column, target, error);
    add_channel(log, target, map, column);
    return true;
}

static bool find_time(struct log_file *log, bool *taken, struct error *error)
{
    struct log_time *timing = &log->timing;
    bool optional = log->use.time_is_optional;
    for (int naming = TIME_PLAINLY; naming && timing->column < 0; naming--) {
        for (int column = 0; column < csv_column_count(log->table); column++) {
            const char *name = csv_column_name(log->table, column);
            if (taken[column] || (int)heading_names_time(name) != naming ||
                (optional && (timing->column >= 0 || heading_time_units(name) < 0)))
                continue;
            taken[column] = true;
            if (!log_time_use(timing, column, name, error))
                return false;
        }
    }
    return true;
}

static int compare_columns(const void *a, const void *b)
{
    return ((const struct log_channel *)a)->column - ((const struct log_channel *)b)->column;
}

/* A scope may give each channel a time column, to its left, and name them all alike. */
static void add_other_channels(struct log_file *log, const bool *taken)
{
    int time = log->timing.column, own_time = NO_COLUMN, mapped = log->channel_count;
    const char *time_name = time < 0 ? "" : csv_column_name(log->table, time);
    for (int column = 0; column < csv_column_count(log->table); column++) {
        const char *name = csv_column_name(log->table, column);
        bool is_a_time = *time_name && !strcmp(name, time_name);
        if (is_a_time)
            own_time = column == time ? NO_COLUMN : column;
        if (!taken[column] && *name && !is_a_time) {
            add_channel(log, name, NULL, column);
            log->channels[log->channel_count - 1].time_column = own_time;
        }
        for (int i = 0; i < mapped; i++)
            if (log->channels[i].column == column)
                log->channels[i].time_column = own_time;
    }
    if (log->channels)
        qsort(log->channels, log->channel_count, sizeof *log->channels, compare_columns);
}

static bool assign_columns(struct log_file *log, bool *taken, struct error *error)
{
    for (int i = 0; i < log->call->option_count; i++) {
        const char *map = map_option(log->call, i);
        if (map && !apply_map(log, map, taken, error)) {
            error_prefix(error, "--map %s: ", map);
            return false;
        }
    }
    if (!find_time(log, taken, error))
        return false;
    add_other_channels(log, taken);
    const char *first = csv_column_name(log->table, 0);
    if (!taken[0] && !knows_column(first, log))
        log->timing.suspect = 0;
    for (int i = log->channel_count - 1; i >= 0; i--)
        if (!log->channels[i].map &&
            (heading_time_units(log->channels[i].name) > 0 ||
             strcasestr(log->channels[i].name, "time")) &&
            !knows_column(log->channels[i].name, log))
            log->timing.suspect = log->channels[i].column;
    return true;
}

bool log_file_open(struct log_file *log, const char *path, const struct invocation *call,
                   struct log_use use, struct error *error)
{
    *log = (struct log_file){.time = NAN, .call = call, .use = use};
    struct csv_hints hints = {knows_column, log, .answers_rows = use.answers_rows};
    for (int i = 0; i < call->option_count; i++) {
        const char *map = map_option(call, i);
        hints.by_number |= map && map_is_by_number(map);
    }
    log->table = csv_open(path, hints, error);
    if (!log->table)
        return false;
    log->timing = log_time_begin(log->table, rate_option(call));
    bool *taken = allocate(csv_column_count(log->table), sizeof *taken);
    bool ok = assign_columns(log, taken, error);
    free(taken);
    return ok;
}

void log_file_close(struct log_file *log)
{
    csv_close(log->table);
    free(log->channels);
    *log = (struct log_file){0};
}

int log_file_find(const struct log_file *log, const char *name, struct error *error)
{
    int found = -1, count = 0;
    for (int mapped = 1; mapped >= 0 && !count; mapped--) {
        for (int i = 0; i < log->channel_count; i++) {
            if ((log->channels[i].map != NULL) == mapped &&
                !strcasecmp(split_heading(log->channels[i].name).name, name)) {
                found = i;
                count++;
            }
        }
    }
    if (count == 1)
        return found;
    error_set(error, "%s: %s column is called %s; choose one with --map COLUMN=%s",
              csv_file_name(log->table), count ? "more than one" : "no", name, name);
    return -1;
}

bool log_file_has_time(const struct log_file *log, struct error *error)
{
    return log->timing.rate > 0 || log->timing.column >= 0 ||
           FAIL(error,
                "%s: no column is named as the time; use --map %d=time if column %d is it, or give "
                "the rows a second with --rate",
                csv_file_name(log->table), log->timing.suspect < 0 ? 1 : log->timing.suspect + 1,
                log->timing.suspect < 0 ? 1 : log->timing.suspect + 1);
}

/* Below the end of a slow channel, the faster ones beside it go on. */
static bool channel_has_ended(const struct log_file *log)
{
    int time = log->timing.column;
    return time >= 0 && csv_has_column_groups(log->table) && !*csv_cell(log->table, time) &&
           !*csv_cell(log->table, time + 1);
}

enum csv_result log_file_next(struct log_file *log, struct error *error)
{
    enum csv_result result;
    do
        result = csv_next_row(log->table, error);
    while (result == CSV_ROW && channel_has_ended(log));
    if (result == CSV_END && log->rows == 0) {
        error_set(error, "%s: there are no rows below the header", csv_file_name(log->table));
        return CSV_ERROR;
    }
    if (result != CSV_ROW)
        return result;
    return log_time_read(&log->timing, log->rows++, &log->time, error) ? CSV_ROW : CSV_ERROR;
}

bool log_file_has_value(const struct log_file *log, int channel)
{
    return *csv_cell(log->table, log->channels[channel].column);
}

bool log_file_value(struct log_file *log, int channel, double *value, struct error *error)
{
    const struct log_channel *it = &log->channels[channel];
    struct csv_reader *table = log->table;
    if (!log_file_has_value(log, channel))
        return true;
    if (it->time_column >= 0 &&
        strcmp(csv_cell(table, it->time_column), csv_cell(table, log->timing.column)) != 0)
        return FAIL(error,
                    "%s:%ld: column %d has times of its own, which differ from those in column %d; "
                    "use --map %d=time",
                    csv_file_name(table), csv_line(table), it->column + 1, log->timing.column + 1,
                    it->time_column + 1);
    return csv_number(table, it->column, value, error);
}
