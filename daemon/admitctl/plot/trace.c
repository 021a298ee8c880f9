#include "admitctl/plot/trace.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "admitctl/progress.h"
#include "base/memory.h"

#define FIRST_BUCKET_WIDTH 1e-9
#define SAMPLED_STEPS 1000
/* Beyond this, gnuplot's arithmetic on ranges overflows. */
#define LARGEST_DRAWN 1e100

/* The first times between a column's samples. Each column may have a pace of its own. */
struct plot_steps {
    int count;
    double last_time;
    double lengths[SAMPLED_STEPS];
};

static void bucket_extend(struct plot_bucket *bucket, const struct plot_bucket *later)
{
    if (!bucket->filled) {
        *bucket = *later;
    } else if (later->filled) {
        if (later->lowest.value < bucket->lowest.value)
            bucket->lowest = later->lowest;
        if (later->highest.value > bucket->highest.value)
            bucket->highest = later->highest;
        bucket->last = later->last;
        bucket->bits |= later->bits;
    }
}

static void widen_buckets(struct plot_trace *trace)
{
    trace->bucket_width *= 2;
    for (int s = 0; s < trace->count; s++) {
        struct plot_bucket *buckets = trace->series[s].buckets;
        for (int i = 1; i < PLOT_BUCKETS; i++) {
            if (buckets[i].filled)
                bucket_extend(&buckets[i / 2], &buckets[i]);
            buckets[i].filled = false;
        }
    }
}

static void add_value(struct plot_series *series, int bucket, struct plot_point point)
{
    struct plot_steps *steps = series->steps;
    if (point.time > steps->last_time && steps->count < SAMPLED_STEPS)
        steps->lengths[steps->count++] = point.time - steps->last_time;
    steps->last_time = point.time;
    if (!(fabs(point.value) <= LARGEST_DRAWN)) {
        series->last_time = -INFINITY;
        return;
    }
    uint32_t bits = point.value >= 0 && point.value <= UINT32_MAX ? (uint32_t)point.value : 0;
    struct plot_bucket one = {true, point.time - series->last_time, point, point, point, point,
                              bits};
    bucket_extend(&series->buckets[bucket], &one);
    bucket_extend(&series->whole, &one);
    series->last_time = point.time;
}

static bool read_time(struct plot_trace *trace, const struct log_file *log, struct error *error)
{
    trace->counts_rows = isnan(log->time);
    trace->origin = log->timing.origin;
    trace->end = trace->counts_rows ? (double)(log->rows - 1) : log->time;
    return fabs(trace->origin) + trace->end <= LARGEST_DRAWN ||
           FAIL(error, "%s:%ld: the time is too large to draw", csv_file_name(log->table),
                csv_line(log->table));
}

static bool read_values(struct plot_trace *trace, struct log_file *log, struct error *error)
{
    while (trace->end / trace->bucket_width >= PLOT_BUCKETS)
        widen_buckets(trace);
    int bucket = (int)(trace->end / trace->bucket_width);
    for (int s = 0; s < trace->count; s++) {
        struct plot_series *series = &trace->series[s];
        double value = NAN;
        if (series->is_text || !log_file_has_value(log, series->channel))
            continue;
        if (!log_file_value(log, series->channel, &value, error)) {
            if (!series->may_be_text ||
                (series->whole.filled && log->channels[series->channel].time_column < 0))
                return false;
            fprintf(stderr, "left out: %s\n", error->text);
            series->is_text = true;
            continue;
        }
        add_value(series, bucket, (struct plot_point){trace->end, value});
    }
    return true;
}

static int compare_numbers(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

/* With even time stamps one missing row is a gap; uneven ones get room for their scatter. */
static double longest_pause(struct plot_steps *steps)
{
    qsort(steps->lengths, steps->count, sizeof(double), compare_numbers);
    int tenth = steps->count / 10;
    double scatter =
        steps->count ? steps->lengths[steps->count - 1 - tenth] - steps->lengths[tenth] : 0;
    return 1.5 * steps->lengths[steps->count / 2] + 10 * scatter;
}

bool plot_trace_read(struct plot_trace *trace, struct log_file *log, struct error *error)
{
    struct progress progress = progress_begin(false);
    trace->bucket_width = FIRST_BUCKET_WIDTH;
    for (int s = 0; s < trace->count; s++) {
        trace->series[s].buckets = allocate(PLOT_BUCKETS, sizeof(struct plot_bucket));
        trace->series[s].last_time = -INFINITY;
        trace->series[s].steps = allocate(1, sizeof(struct plot_steps));
        trace->series[s].steps->last_time = INFINITY;
    }

    enum csv_result result;
    while ((result = log_file_next(log, error)) == CSV_ROW && read_time(trace, log, error) &&
           read_values(trace, log, error))
        if (log->rows % 1024 == 0)
            progress_show(&progress, "read", trace->end, csv_progress(log->table));
    progress_end(&progress);
    if (result != CSV_END)
        return false;
    for (int s = 0; s < trace->count; s++)
        trace->series[s].longest_pause = longest_pause(trace->series[s].steps);
    for (int s = 0; s < trace->count; s++)
        if (!trace->series[s].is_text)
            return true;
    return FAIL(error, "%s: there are no rows of numbers to plot", csv_file_name(log->table));
}

void plot_trace_free(struct plot_trace *trace)
{
    for (int s = 0; s < trace->count; s++) {
        free(trace->series[s].name);
        free(trace->series[s].buckets);
        free(trace->series[s].steps);
    }
}
