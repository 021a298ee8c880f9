/*
 * A log as named channels against time, streamed in constant memory. Every command that reads a
 * log does it here, so that all take the same files and the same --map and --rate:
 *
 *     struct log_file log;
 *     bool ok = log_file_open(&log, path, call, (struct log_use){.knows = knows}, error);
 *     int force = ok ? log_file_find(&log, "x/admittance/measuredTorque", error) : -1;
 *     double value = NAN;
 *     while (force >= 0 && log_file_next(&log, error) == CSV_ROW &&
 *            log_file_value(&log, force, &value, error))
 *         use(log.time, value);
 *     log_file_close(&log);
 */
#pragma once

#include "admitctl/command.h"
#include "admitctl/csv/log_time.h"

/* For a command's list of options. `target` says what a column can be mapped to. */
#define LOG_OPTIONS(target)                                                                        \
    {"map", 'm', "COLUMN=" target,                                                                 \
     "Read a column, by name or number, as " target " or 'time'; may be repeated"},                \
    {                                                                                              \
        "rate", 0, "HZ", "Rows a second; any time column is then ignored"                          \
    }

/* Prints a usage error if --map or --rate is malformed. Call it before log_file_open. */
bool log_options_check(const struct invocation *call);

struct log_use {
    csv_knows_column knows; /* the names that the command looks for; tells a header from a title */
    void *context;
    bool answers_rows;     /* the writer may wait for an answer to each row: see csv_open */
    bool time_is_optional; /* of two time columns take the first, and none with an odd unit */
};

/* Each column that has a name and is not the time, in the file's order. */
struct log_channel {
    const char *name; /* the heading, or what --map made of it */
    const char *map;  /* that option's whole value, or NULL */
    int column;       /* in `table` */
    int time_column;  /* where channels have one each and this one's is not the log's; else -1 */
};

/* Callers read the first five fields. */
struct log_file {
    struct csv_reader *table; /* for csv_file_name, csv_line and csv_progress */
    struct log_channel *channels;
    int channel_count;
    long rows;   /* read so far */
    double time; /* of the current row, in s since the first; NAN if the log has no time */

    struct log_time timing;
    const struct invocation *call;
    struct log_use use;
};

/* "-" is stdin. `call` must outlive the log, which must be closed even after a failure. */
bool log_file_open(struct log_file *log, const char *path, const struct invocation *call,
                   struct log_use use, struct error *error);
void log_file_close(struct log_file *log);

/*
 * The channel of this name, in any letter case and with any unit in brackets. One that was mapped
 * wins. Returns -1, and an error that suggests --map, if there is none or more than one.
 */
int log_file_find(const struct log_file *log, const char *name, struct error *error);

/* False if there is no time column and no --rate; the error then says how to give one. */
bool log_file_has_time(const struct log_file *log, struct error *error);

/* The time never goes back. A log with no rows is an error. */
enum csv_result log_file_next(struct log_file *log, struct error *error);

/* Whether the current row has a sample of the channel: tools leave the cell empty if not. */
bool log_file_has_value(const struct log_file *log, int channel);
/* Leaves `value` as it is where there is no sample, so that the last one holds. */
bool log_file_value(struct log_file *log, int channel, double *value, struct error *error);
