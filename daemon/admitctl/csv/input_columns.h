/* Which channel of a log feeds which input. */
#pragma once

#include "admitctl/csv/log_file.h"
#include "config/config.h"

struct input_columns {
    int channel[MAX_UNITS][MAX_INPUTS];
    slot_mask fed[MAX_UNITS]; /* bit per slot that has a channel */
};

/*
 * Opens the log and matches its channels to input paths, in any letter case. Says on stderr which
 * it leaves unused.
 */
bool input_columns_open(struct input_columns *columns, struct log_file *log, const char *path,
                        const struct config *config, const struct invocation *call,
                        struct error *error);
