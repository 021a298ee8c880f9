#include "admitctl/plot/columns.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "admitctl/csv/heading.h"
#include "admitctl/plot/path.h"
#include "base/buffer.h"
#include "base/memory.h"
#include "config/kinds.h"
#include "model/spatial/chain.h"
#include "schema/nearest.h"

/* More lines than this in a panel cannot be told apart. */
#define DEFAULT_LINES 6

/* In the order of their panels. Paths are below the unit, as patterns for fnmatch. */
static const struct usual_signal {
    const char *path;
    const char *unless; /* a path that makes this one needless, or NULL */
    bool only_if_it_changes;
    int more_lines; /* than DEFAULT_LINES */
} usual_signals[] = {
    {.path = "admittance/measuredTorque", .unless = "admittance/sensedForce"},
    {.path = "admittance/sensedForce"},
    {.path = "measuredWrench/f?", .unless = "sensedWrench/f?"},
    {.path = "sensedWrench/f?"},
    {.path = "measuredWrench/t?", .unless = "sensedWrench/t?"},
    {.path = "sensedWrench/t?"},
    {.path = "actuator/demand", .unless = "admittance/outputPVA/position"},
    {.path = "admittance/outputPVA/position"},
    {.path = "actuator/position"},
    {.path = "pose/?"},
    {.path = "admittance/outputPVA/velocity"},
    {.path = "actuator/velocity"},
    {.path = "twist/?"},
    {.path = "joint*/outputPVA/position", .more_lines = MAX_JOINTS - DEFAULT_LINES},
    {.path = "pose/q?", .unless = "joint1/outputPVA/position", .more_lines = 2},
    {.path = "state", .only_if_it_changes = true},
    {.path = "fault", .only_if_it_changes = true},
    {.path = "warnings", .only_if_it_changes = true},
};

/* The signals that all kinds have are found in the axis's table, which is the first. */
static const struct signal_entry *signal_named(const char *name)
{
    const char *slash = strchr(name, '/');
    for (const struct kind_row *row = unit_kinds; slash && row->kind; row++)
        for (int slot = 0; slot < row->kind->signals->count; slot++)
            if (strcasecmp(slash + 1, row->kind->signals->at[slot].path) == 0)
                return &row->kind->signals->at[slot];
    return NULL;
}

static bool is_signal_like(const char *name, const char *pattern)
{
    const char *slash = strchr(name, '/');
    return slash && fnmatch(pattern, slash + 1, FNM_CASEFOLD) == 0 && signal_named(name);
}

static bool is_known_column(const char *name, void *context)
{
    (void)context;
    return signal_named(name) || (heading_names_time(name) && heading_time_units(name) >= 0);
}

static bool add_series(struct plot_trace *trace, const struct log_file *log, int channel)
{
    for (int s = 0; s < trace->count; s++)
        if (trace->series[s].channel == channel)
            return true;
    if (trace->count == PLOT_MAX_SERIES)
        return false;
    const char *name = log->channels[channel].name;
    trace->series[trace->count++] = (struct plot_series){
        .name = duplicate(name), .channel = channel, .signal = signal_named(name)};
    return true;
}

/* A whole name wins; otherwise `wanted` is the start of paths. */
static bool add_named(struct plot_trace *trace, const struct log_file *log, const char *wanted,
                      struct error *error)
{
    struct nearest nearest = nearest_to(wanted);
    size_t length = strlen(wanted);
    int found = 0;
    for (int pass = 0; !found && pass < 2; pass++) {
        for (int channel = 0; channel < log->channel_count; channel++) {
            const char *name = log->channels[channel].name;
            nearest_offer(&nearest, name);
            if (strncasecmp(name, wanted, length) != 0 || name[length] != (pass ? '/' : '\0'))
                continue;
            found++;
            if (!add_series(trace, log, channel))
                return FAIL(error, "--signals: more than %d columns do not fit one picture",
                            PLOT_MAX_SERIES);
        }
    }
    return found || heading_names_time(wanted) ||
           FAIL(error, "--signals: %s has no column '%s'; the nearest is '%s'",
                csv_file_name(log->table), wanted, nearest.word);
}

static bool add_listed(struct plot_trace *trace, const struct log_file *log, const char *list,
                       struct error *error)
{
    /* A column's own name may hold a comma. */
    if (add_named(trace, log, list, error))
        return true;
    char *names = duplicate(list), *rest = NULL;
    bool ok = true;
    for (char *name = strtok_r(names, ",", &rest); name && ok; name = strtok_r(NULL, ",", &rest))
        ok = add_named(trace, log, name + strspn(name, " "), error);
    free(names);
    return ok;
}

static bool unit_has_column(const struct log_file *log, const char *sibling, const char *pattern)
{
    size_t prefix = strcspn(sibling, "/") + 1;
    for (int channel = 0; channel < log->channel_count; channel++) {
        const char *name = log->channels[channel].name;
        if (strncasecmp(name, sibling, prefix) == 0 && is_signal_like(name, pattern))
            return true;
    }
    return false;
}

/* Returns whether there was room for every unit. */
static bool add_usual(struct plot_trace *trace, const struct log_file *log,
                      const struct usual_signal *usual)
{
    int lines = 0;
    for (int channel = 0; channel < log->channel_count; channel++) {
        const char *name = log->channels[channel].name;
        if (!is_signal_like(name, usual->path) ||
            (usual->unless && unit_has_column(log, name, usual->unless)))
            continue;
        if (++lines > DEFAULT_LINES + usual->more_lines || !add_series(trace, log, channel))
            return false;
        trace->series[trace->count - 1].only_if_it_changes = usual->only_if_it_changes;
    }
    return true;
}

/* A trace with few columns was chosen by its maker, so all of it is shown. */
static void add_defaults(struct plot_trace *trace, const struct log_file *log)
{
    int columns = log->channel_count;
    bool complete = true;
    for (int i = 0; columns > 2 * DEFAULT_LINES && i < COUNT_OF(usual_signals); i++)
        complete &= add_usual(trace, log, &usual_signals[i]);

    if (trace->count == 0 || trace->series[0].only_if_it_changes) {
        for (int channel = 0; channel < log->channel_count; channel++)
            if (trace->count < 2 * DEFAULT_LINES)
                add_series(trace, log, channel);
        for (struct plot_series *series = trace->series; series < trace->series + trace->count;
             series++) {
            series->only_if_it_changes = false;
            series->may_be_text = !series->signal;
        }
        complete = columns <= 2 * DEFAULT_LINES;
    }
    if (!complete)
        fprintf(stderr,
                "%s: there is too much for one picture, so only the first part is drawn; "
                "choose with --signals\n",
                csv_file_name(log->table));
}

static bool choose_path(struct plot_trace *trace, const struct log_file *log, const char *arm,
                        struct error *error)
{
    static const char *const paths[] = {"pose/x", "pose/y", "pose/z", "valid"};
    for (int i = 0; i < COUNT_OF(paths); i++) {
        char name[NAME_SIZE + 16];
        snprintf(name, sizeof name, "%.*s/%s", NAME_SIZE, arm, paths[i]);
        int channel = log_file_find(log, name, error);
        if (channel >= 0)
            add_series(trace, log, channel);
        else if (i < PATH_VALID)
            return false;
    }
    return true;
}

static bool choose(struct plot_trace *trace, const struct log_file *log,
                   const struct invocation *call, struct error *error)
{
    if (option_value(call, "path"))
        return choose_path(trace, log, option_value(call, "path"), error);
    if (!option_value(call, "signals"))
        add_defaults(trace, log);
    for (int i = 0; i < call->option_count; i++)
        if (strcmp(call->options[i].name, "signals") == 0 &&
            !add_listed(trace, log, call->options[i].value, error))
            return false;
    return trace->count > 0 || FAIL(error, "%s: there is no column to plot against the time",
                                    csv_file_name(log->table));
}

bool plot_columns_open(struct plot_trace *trace, struct log_file *log,
                       const struct invocation *call, struct error *error)
{
    struct log_use use = {.knows = is_known_column, .time_is_optional = true};
    return log_file_open(log, call->operands[0], call, use, error) &&
           choose(trace, log, call, error);
}
