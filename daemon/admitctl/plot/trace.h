/* Columns against time, thinned in constant memory so that every peak and every gap survives. */
#pragma once

#include "admitctl/csv/log_file.h"
#include "engine/axis/signals.h"

/* At least half of them are in use, which is still more than a picture has pixels across. */
#define PLOT_BUCKETS 4096
#define PLOT_MAX_SERIES 64

struct plot_point {
    double time, value;
};

/* What one column did during one short stretch of time. */
struct plot_bucket {
    bool filled;
    double pause; /* since the column's previous value; infinite after a missing one */
    struct plot_point first, lowest, highest, last;
    uint32_t bits; /* all that were set, if the values are masks */
};

struct plot_series {
    char *name;
    int channel;
    const struct signal_entry *signal; /* NULL for a column that is not one of ours */
    bool only_if_it_changes;
    bool may_be_text, is_text; /* a column that nobody asked for is then left out */
    double last_time;
    double longest_pause; /* that is not a gap */
    struct plot_steps *steps;
    struct plot_bucket whole, *buckets;
};

/* Start from {0}. */
struct plot_trace {
    bool counts_rows; /* for lack of a time */
    double origin;    /* the first row's time, from which all others count: stamps can be large */
    double end, bucket_width;
    int count;
    struct plot_series series[PLOT_MAX_SERIES];
};

/* Reads the chosen series' columns from every remaining row. */
bool plot_trace_read(struct plot_trace *trace, struct log_file *log, struct error *error);
void plot_trace_free(struct plot_trace *trace);

static inline bool plot_series_shows(const struct plot_series *series, int slot)
{
    return series->signal == &axis_signal_table.at[slot];
}
