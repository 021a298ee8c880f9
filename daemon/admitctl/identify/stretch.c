#include "admitctl/identify/stretch.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "admitctl/csv/heading.h"
#include "admitctl/identify/median.h"
#include "base/memory.h"
#include "schema/param.h"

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
    return strcasestr(name, "/admittance/") || strcasestr(name, "/sensedWrench/") ||
           strcasestr(name, "/pose/") || !strcasecmp(heading.name, "force") ||
           !strcasecmp(heading.name, "position");
}

/* The columns that a trace of admitd's has for what is measured, the better first. */
struct subject {
    char unit[PATH_SIZE];
    char forces[2][32], positions[2][32]; /* an arm has only the second of each */
};

static struct subject subject_of(const char *operand)
{
    struct subject subject = {"", {RAW_FORCE, SENSED_FORCE}, {ACTUATOR, SETPOINT}};
    const char *slash = strrchr(operand, '/');
    bool is_arm = slash && slash[1] && !slash[2] && strchr("xyz", slash[1]);
    snprintf(subject.unit, sizeof subject.unit, "%.*s",
             is_arm ? (int)(slash - operand) : PATH_SIZE - 1, operand);
    if (is_arm) {
        subject.forces[0][0] = subject.positions[0][0] = '\0';
        snprintf(subject.forces[1], sizeof subject.forces[1], "sensedWrench/f%c", slash[1]);
        snprintf(subject.positions[1], sizeof subject.positions[1], "pose/%c", slash[1]);
    }
    return subject;
}

static int find_signal(const struct log_file *log, const char *unit, const char *signal)
{
    char path[256];
    struct error ignored;
    snprintf(path, sizeof path, "%s/%s", unit, signal);
    return *signal ? log_file_find(log, path, &ignored) : -1;
}

/* What the user has mapped wins; otherwise the first choice that is there. */
static bool choose(const struct log_file *log, const char *unit, const char *first,
                   const char *second, const char *plain, int *chosen, struct error *error)
{
    int choices[] = {find_signal(log, unit, first), find_signal(log, unit, second),
                     log_file_find(log, plain, error)};
    *chosen = -1;
    for (int i = 0; i < COUNT_OF(choices); i++)
        if (choices[i] >= 0 &&
            (*chosen < 0 || (log->channels[choices[i]].map && !log->channels[*chosen].map)))
            *chosen = choices[i];
    const char *file = csv_file_name(log->table);
    if (*chosen >= 0)
        return true;
    if (!*first)
        return FAIL(error,
                    "%s: the %s of arm '%s' needs one column, %s/%s; record it, or choose one with "
                    "--map COLUMN=%s",
                    file, plain, unit, unit, second, plain);
    if (find_signal(log, unit, "pose/z") >= 0)
        return FAIL(error,
                    "%s: '%s' is an arm; name the base axis along which it touches, as in %s/z",
                    file, unit, unit);
    return FAIL(error,
                "%s: the %s of axis '%s' needs one column, %s/%s or %s/%s; record it, or choose "
                "one with --map COLUMN=%s",
                file, plain, unit, unit, first, unit, second, plain);
}

bool stretch_reader_open(struct stretch_reader *reader, const char *path, const char *axis,
                         const struct invocation *call, struct error *error)
{
    *reader = (struct stretch_reader){.held_position = NAN, .held_sensed = NAN, .held_valid = 1};
    struct log_file *log = &reader->log;
    struct subject of = subject_of(axis);
    if (!log_file_open(log, path, call, (struct log_use){.knows = knows_column}, error) ||
        !choose(log, of.unit, of.forces[0], of.forces[1], "force", &reader->force, error) ||
        !choose(log, of.unit, of.positions[0], of.positions[1], "position", &reader->position,
                error))
        return false;
    int sensed = find_signal(log, of.unit, of.forces[1]);
    reader->is_arm = !of.forces[0][0];
    reader->force_is_filtered = reader->force == sensed;
    reader->sensed = reader->force == find_signal(log, of.unit, of.forces[0]) ? sensed : -1;
    reader->valid = find_signal(log, of.unit, "valid");
    reader->rows_early = reader->position != find_signal(log, of.unit, of.positions[0]);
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
