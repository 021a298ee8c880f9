/* The time of each row of a log, from a column or a rate. For log_file.c. */
#pragma once

#include "admitctl/csv/reader.h"

struct log_time {
    struct csv_reader *table;
    double rate;       /* rows a second, or 0 */
    int column;        /* -1 if there is none, and with a rate */
    int suspect;       /* a column that may be the time without saying so, or -1 */
    double per_second; /* the column's units; 0 until the heading or the first row tells */
    double origin;     /* the first row's time in s; 0 for a clock */
    double rounding;   /* how far the current stamp may be off for lack of digits, in s */

    /* A double would drop the last digits of nanoseconds since 1970. */
    long double first, last;
    bool is_clock, unit_is_assumed, told;
    long midnights, repeats;
};

struct log_time log_time_begin(struct csv_reader *table, double rate);

/* Takes the time from this column. A unit in `heading` wins over one in the column's own. */
bool log_time_use(struct log_time *timing, int column, const char *heading, struct error *error);

/*
 * The current row's time in s since row 0, or NAN. Call it for every row. Where the time is
 * probably not what the user means, it says so once on stderr.
 */
bool log_time_read(struct log_time *timing, long row, double *seconds, struct error *error);
