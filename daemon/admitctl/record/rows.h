/* Recorded or replayed ticks as rows of the chosen signals. For record and replay. */
#pragma once

#include "admitctl/trace_writer.h"
#include "rt/trace.h"

#define TICK_OPTION                                                                                \
    {                                                                                              \
        "tick", 0, NULL, "Add the daemon's tick counter as the last column"                        \
    }

/* Start from {0}. */
struct record_rows {
    struct signal_list list;
    struct trace_writer *csv; /* NULL: no CSV */
    double period;

    uint64_t count, dropped;
    struct trace_clock first, last;
    double time, *values; /* of the last row */
};

bool record_rows_choose(struct record_rows *rows, const struct config *config,
                        const struct invocation *call, struct error *error);

/* `signals` is the flat array of a configuration with the same units. */
bool record_rows_add(struct record_rows *rows, const struct trace_clock *clock,
                     const struct config *config, const double *signals, struct error *error);

/* Appends "N ticks (T s), M dropped". */
void record_rows_describe(const struct record_rows *rows, struct buffer *out);
void record_rows_free(struct record_rows *rows);
