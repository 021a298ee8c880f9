/* Which column of a CSV is the time, and which feeds which input. */
#pragma once

#include "admitctl/command.h"
#include "admitctl/csv/reader.h"
#include "config/config.h"

struct input_columns {
    int time; /* -1 if a row is a tick */
    double time_units_per_second;
    int column[MAX_AXES][INPUT_COUNT];
    uint32_t fed[MAX_AXES]; /* bit per slot that has a column */
};

/*
 * Opens the CSV and matches its header to input paths, in any letter case and after every --map.
 * Says on stderr which columns it leaves unused. NULL on failure.
 */
struct csv_reader *input_columns_open(struct input_columns *columns, const char *path,
                                      const struct config *config, const struct invocation *call,
                                      struct error *error);
