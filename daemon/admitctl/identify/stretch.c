#include "admitctl/identify/stretch.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "admitctl/csv/heading.h"
#include "admitctl/identify/median.h"
#include "base/memory.h"

#define OVERLAP (STRETCH_SAMPLES / 8)
/* Far more than any machine's force or travel, and its square still fits a double. */
#define LARGEST_SAMPLE 1e30

#define RAW_FORCE "admittance/measuredTorque"
#define SENSED_FORCE "admittance/sensedForce"
#define SETPOINT "admittance/outputPVA/position"
#define ACTUATOR "actuator/position"

static bool knows_column(const char *name, void *context __attribute__((unused)))
{
    struct heading heading = split_heading(name);
    return strcasestr(name, "/admittance/") || !strcasecmp(heading.name, "force") ||
           !strcasecmp(heading.name, "position");
}

static int find_signal(const struct log_file *log, const char *axis, const char *signal)
{
    char path[256];
    struct error ignored;
    snprintf(path, sizeof path, "%s/%s", axis, signal);
    return log_file_find(log, path, &ignored);
}

/* What the user has mapped wins; otherwise the first choice that is there. */
static bool choose(const struct log_file *log, const char *axis, const char *first,
                   const char *second, const char *plain, int *chosen, struct error *error)
{
    int choices[] = {find_signal(log, axis, first), find_signal(log, axis, second),
                     log_file_find(log, plain, error)};
    *chosen = -1;
    for (int i = 0; i < COUNT_OF(choices); i++)
        if (choices[i] >= 0 &&
            (*chosen < 0 || (log->channels[choices[i]].map && !log->channels[*chosen].map)))
            *chosen = choices[i];
    return *chosen >= 0 ||
           FAIL(error,
                "%s: the %s of axis '%s' needs one column, %s/%s or %s/%s; record it, or choose "
                "one with --map COLUMN=%s",
                csv_file_name(log->table), plain, axis, axis, first, axis, second, plain);
}

bool stretch_reader_open(struct stretch_reader *reader, const char *path, const char *axis,
                         const struct invocation *call, struct error *error)
{
    *reader = (struct stretch_reader){.held_position = NAN, .held_sensed = NAN, .held_valid = 1};
    struct log_file *log = &reader->log;
    if (!log_file_open(log, path, call, (struct log_use){.knows = knows_column}, error) ||
        !choose(log, axis, RAW_FORCE, SENSED_FORCE, "force", &reader->force, error) ||
        !choose(log, axis, ACTUATOR, SETPOINT, "position", &reader->position, error))
        return false;
    int sensed = find_signal(log, axis, SENSED_FORCE);
    reader->force_is_filtered = reader->force == sensed;
    reader->sensed = reader->force == find_signal(log, axis, RAW_FORCE) ? sensed : -1;
    reader->valid = find_signal(log, axis, "valid");
    reader->rows_early = reader->position != find_signal(log, axis, ACTUATOR);
    for (int i = 0; i < log->channel_count; i++)
        if (log->channels[i].map && i != reader->force && i != reader->position &&
            i != reader->sensed && i != reader->valid)
            return FAIL(error, "--map %s: identify takes one time, one force and one position",
                        log->channels[i].map);
    return log_file_has_time(log, error);
}

static bool read_held(struct log_file *log, int channel, double *value, struct error *error)
{
    if (channel >= 0 && !log_file_value(log, channel, value, error))
        return false;
    if (fabs(*value) > LARGEST_SAMPLE)
        *value = NAN;
    return true;
}

/* A row with a force is a sample; the other channels hold. */
static bool take_row(struct stretch_reader *reader, struct stretch *stretch, struct error *error)
{
    struct log_file *log = &reader->log;
    double force = NAN;
    if (!read_held(log, reader->force, &force, error) ||
        !read_held(log, reader->position, &reader->held_position, error) ||
        !read_held(log, reader->sensed, &reader->held_sensed, error) ||
        !read_held(log, reader->valid, &reader->held_valid, error))
        return false;
    if (log_file_has_value(log, reader->force)) {
        int k = stretch->count++;
        stretch->time[k] = log->time;
        stretch->force[k] = force;
        stretch->sensed[k] = reader->held_sensed;
        stretch->position[k] = reader->held_valid != 0 ? reader->held_position : NAN;
    }
    return true;
}

/* Finds the period, and blanks the sample after each pause so that no difference spans one. */
static void measure_period(struct stretch *stretch)
{
    int count = stretch->count - 1, regular = 0;
    stretch->period = 0;
    if (count < 1)
        return;
    double *steps = allocate(count, sizeof *steps), sum = 0;
    for (int k = 0; k < count; k++)
        steps[k] = stretch->time[k + 1] - stretch->time[k];
    double usual = median(steps, count);
    free(steps);
    for (int k = 0; k < count; k++) {
        double step = stretch->time[k + 1] - stretch->time[k];
        if (step > 1.9 * usual) {
            stretch->force[k + 1] = stretch->position[k + 1] = NAN;
        } else {
            sum += step;
            regular++;
        }
    }
    stretch->period = sum / regular;
}

bool stretch_read(struct stretch_reader *reader, struct stretch *stretch, struct error *error)
{
    double *series[] = {stretch->time, stretch->position, stretch->force, stretch->sensed};
    for (int i = 0; stretch->count && i < COUNT_OF(series); i++)
        memmove(series[i], series[i] + stretch->count - OVERLAP, OVERLAP * sizeof(double));
    stretch->count = stretch->count ? OVERLAP : 0;

    while (!reader->ended && stretch->count < STRETCH_SAMPLES) {
        enum csv_result result = log_file_next(&reader->log, error);
        reader->ended = result == CSV_END;
        if (result == CSV_ERROR || (result == CSV_ROW && !take_row(reader, stretch, error)))
            return false;
    }
    measure_period(stretch);
    return true;
}

/*
 * Least squares for sensed = scale * force - lag * (the rate of sensed), which takes the filters
 * out. It is on the changes between means over 50 ms, which takes an offset and the noise out.
 */
double stretch_force_scale(const struct stretch *stretch)
{
    int span = (int)fmin(fmax(0.05 / stretch->period, 1), STRETCH_SAMPLES);
    double ff = 0, fr = 0, rr = 0, fs = 0, rs = 0;
    const double *force = stretch->force, *sensed = stretch->sensed;
    for (int k = 1; k + 2 * span <= stretch->count; k += span) {
        double f = 0, s = 0,
               r = sensed[k + 2 * span - 1] - 2 * sensed[k + span - 1] + sensed[k - 1];
        for (int i = k; i < k + span; i++) {
            f += force[i + span] - force[i];
            s += sensed[i + span] - sensed[i];
        }
        if (isnan(f + s + r))
            continue;
        ff += f * f, fr += f * r, rr += r * r, fs += f * s, rs += r * s;
    }
    double scale = fabs((fs * rr - rs * fr) / (ff * rr - fr * fr));
    return isnormal(scale) && fabs(scale - 1) > 0.03 ? scale : 1;
}
