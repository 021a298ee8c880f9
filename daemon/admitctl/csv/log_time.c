#include "admitctl/csv/log_time.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "admitctl/csv/clock.h"
#include "admitctl/csv/heading.h"
#include "admitctl/csv/value.h"
#include "base/buffer.h"
#include "base/encoding.h"

#define DAY 86400
/* As seconds this is past the year 5000. */
#define MOST_SECONDS 1e11
/* Only nanoseconds since 1970 or 2000 come to this much. */
#define SURELY_NANOSECONDS 5e17
#define USE_RATE "give the rows a second with --rate"

static bool refuse_time(const struct log_time *timing, struct error *error)
{
    error_prefix(error, "%s:%ld: ", csv_file_name(timing->table), csv_line(timing->table));
    return false;
}

#define REFUSE(...) (error_set(error, __VA_ARGS__), refuse_time(timing, error))

PRINTF_LIKE(2, 3) static void tell_once(struct log_time *timing, const char *format, ...)
{
    if (timing->told)
        return;
    timing->told = true;
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s:%ld: ", csv_file_name(timing->table), csv_line(timing->table));
    vfprintf(stderr, format, arguments);
    va_end(arguments);
}

struct log_time log_time_begin(struct csv_reader *table, double rate)
{
    return (struct log_time){.table = table, .rate = rate, .column = -1, .suspect = -1};
}

bool log_time_use(struct log_time *timing, int column, const char *heading, struct error *error)
{
    const char *name = csv_column_name(timing->table, column);
    if (timing->rate > 0)
        return true;
    if (timing->column >= 0)
        return REFUSE("both '%s' and '%s' could be the time; use --map %d=time or --map %d=time",
                      csv_column_name(timing->table, timing->column), name, timing->column + 1,
                      column + 1);
    timing->column = column;
    timing->per_second = heading_time_units(heading);
    if (timing->per_second == 0)
        timing->per_second = heading_time_units(name);
    return timing->per_second >= 0 ||
           REFUSE("column '%s': the time's unit must be s, ms, us or ns; name it as in --map "
                  "%d=time_ms, or " USE_RATE,
                  name, column + 1);
}

static bool settle_unit(struct log_time *timing, double stamp, struct error *error)
{
    enum csv_maker maker = csv_maker(timing->table);
    bool is_ros_stamp =
        maker == MADE_BY_ROS &&
        (timing->column == 0 || strstr(csv_column_name(timing->table, timing->column), "stamp"));
    int number = timing->column + 1;
    if (is_ros_stamp || (stamp >= SURELY_NANOSECONDS && stamp < 10 * SURELY_NANOSECONDS))
        timing->per_second = 1e9;
    else if (stamp >= MOST_SECONDS)
        return REFUSE("the time %.17g names no unit, and is too large for seconds; use --map "
                      "%d=time_ms, %d=time_us or %d=time_ns, or " USE_RATE,
                      stamp, number, number, number);
    else
        timing->per_second = maker == MADE_BY_TWINCAT ? 1e3 : 1;
    timing->unit_is_assumed = timing->per_second == 1;
    return true;
}

static bool read_number(struct log_time *timing, const char *cell, long double *stamp,
                        struct error *error)
{
    double value;
    if (!csv_number(timing->table, timing->column, &value, error)) {
        struct error cause = *error;
        return FAIL(error, "%.900s%s", cause.text,
                    csv_is_value(cell) ? "" : ". If the column holds no usable time, " USE_RATE);
    }
    if (!isfinite(value))
        return REFUSE("the time is not finite");
    if (timing->per_second == 0 && !settle_unit(timing, value, error))
        return false;
    bool is_whole = value == floor(value) && !cell[strspn(cell, "0123456789")];
    *stamp = value > 0x1p52 && !strpbrk(cell, "eE") ? strtold(cell, NULL) : value;
    timing->rounding = is_whole ? 0 : 2 * DBL_EPSILON * fabs(value) / timing->per_second;
    return true;
}

static bool read_clock(struct log_time *timing, long row, const char *cell, long double *stamp,
                       struct error *error)
{
    struct clock_reading clock;
    if (!clock_parse(cell, &clock) || (row > 0 && clock.has_date != (timing->first > 2 * DAY)))
        return REFUSE("the time \"%.*s\" is not written like the first row's",
                      text_excerpt_length(cell, 80), cell);
    if (row > 0 && !clock.has_date &&
        clock.seconds + timing->midnights * DAY < timing->last - DAY / 2.0)
        timing->midnights++;
    *stamp = clock.seconds + timing->midnights * DAY;
    timing->per_second = 1;
    timing->rounding = (double)(2 * LDBL_EPSILON * fabsl(*stamp));
    if (row > 0 && *stamp == timing->last && !clock.has_fraction)
        return REFUSE("the clock has only whole seconds, so it cannot tell rows apart; " USE_RATE);
    return true;
}

/* These can be meant as they are, and so are no reason to refuse the file. */
static void doubt_stamp(struct log_time *timing, long row, long double stamp)
{
    timing->repeats = stamp == timing->last ? timing->repeats + 1 : 0;
    if (row > 1 && !timing->repeats)
        return;
    bool both_whole = stamp == floorl(stamp) && timing->last == floorl(timing->last);
    if (timing->repeats == 3 && both_whole && timing->per_second == 1)
        tell_once(timing, "rows share their time, so only the last of them counts; if the clock "
                          "is too coarse, " USE_RATE "\n");
    if (row == 1 && timing->unit_is_assumed && both_whole && stamp - timing->last >= 100)
        tell_once(timing,
                  "the time names no unit, so the first rows are %Lg seconds apart; if not, use "
                  "--map %d=time_ms, or time_us or time_ns\n",
                  stamp - timing->last, timing->column + 1);
}

/* A column that rises may be the time, unless it merely numbers the rows. Its name may tell too. */
static void doubt_timelessness(struct log_time *timing, long row)
{
    const char *cell = csv_cell(timing->table, timing->suspect);
    struct clock_reading clock;
    struct csv_value value = csv_value_parse(cell);
    if ((row == 1 && value.kind == CELL_NUMBER && value.value > timing->last &&
         value.value != timing->last + 1) ||
        clock_parse(cell, &clock) || csv_maker(timing->table) == MADE_BY_LABVIEW ||
        !strcmp(csv_column_name(timing->table, timing->suspect), "sec"))
        tell_once(timing,
                  "no column is named as the time, so the rows are only counted; if column %d is "
                  "the time, use --map %d=time, or time_ms and so on; else " USE_RATE "\n",
                  timing->suspect + 1, timing->suspect + 1);
    timing->last = value.value;
}

bool log_time_read(struct log_time *timing, long row, double *seconds, struct error *error)
{
    if (timing->column < 0) {
        *seconds = timing->rate > 0 ? (double)row / timing->rate : NAN;
        timing->rounding = timing->rate > 0 ? 2 * DBL_EPSILON * *seconds : 0;
        if (timing->rate == 0 && timing->suspect >= 0 && row < 2)
            doubt_timelessness(timing, row);
        return true;
    }
    const char *cell = csv_cell(timing->table, timing->column);
    struct clock_reading clock;
    long double stamp;
    if (row == 0)
        timing->is_clock = clock_parse(cell, &clock);
    if (!(timing->is_clock ? read_clock(timing, row, cell, &stamp, error)
                           : read_number(timing, cell, &stamp, error)))
        return false;
    if (row == 0) {
        timing->first = stamp;
        timing->origin = timing->is_clock ? 0 : (double)stamp / timing->per_second;
    } else if (stamp < timing->last) {
        return REFUSE("the time goes back by %Lg s, to %.80s; sort the rows, or " USE_RATE,
                      (timing->last - stamp) / timing->per_second, cell);
    } else {
        doubt_stamp(timing, row, stamp);
    }
    timing->last = stamp;
    *seconds = (double)((stamp - timing->first) / timing->per_second);
    return true;
}
