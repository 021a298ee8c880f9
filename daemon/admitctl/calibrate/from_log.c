#include "admitctl/calibrate/from_log.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "admitctl/calibrate/rest.h"
#include "admitctl/csv/heading.h"
#include "admitctl/csv/log_file.h"
#include "admitctl/progress.h"
#include "admitctl/signal_unit.h"
#include "config/paths.h"

#define MOST_ROWS 1000000
/* In rad. A trace never tilts this far from one row to the next, and a list of poses does. */
#define JUMP 0.25

struct reader {
    const struct calibrated_arm *subject;
    struct log_file log;
    int channels[ARM_INPUT_COUNT];
    struct arm_signals signals;
    slot_mask given;

    struct poses rows, rests;
    struct rest_finder finder;
    struct payload_sample last; /* all 0 before the first that was written */
    bool jumps;
    struct error flaw; /* the first reason why the rows are no list of poses */
};

static struct signal_path path_of(const struct reader *reader, int slot)
{
    return signal_path(reader->subject->config, (struct signal_ref){reader->subject->unit, slot});
}

static bool knows_column(const char *name, void *context)
{
    const struct reader *reader = context;
    FOR_EACH_BIT (slot, pose_inputs(reader->subject))
        if (strcasecmp(split_heading(name).name, path_of(reader, (int)slot).text) == 0)
            return true;
    return false;
}

/* By their letters, so that Nm, N m and N·m are one. */
static bool is_same_unit(const char *a, const char *b)
{
    for (;; a++, b++) {
        while (*a && !isalpha((unsigned char)*a))
            a++;
        while (*b && !isalpha((unsigned char)*b))
            b++;
        if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return !*a && !*b;
    }
}

static bool find_column(struct reader *reader, int slot, struct error *error)
{
    const struct arm_config *arm = reader->subject->arm;
    int channel = reader->channels[slot] =
        log_file_find(&reader->log, path_of(reader, slot).text, error);
    if (channel < 0)
        return false;
    struct heading heading = split_heading(reader->log.channels[channel].name);
    const char *unit = signal_unit(&arm->unit, slot);
    bool is_scaled = (arm->unit.plan.forces & BIT(slot)) && arm->params.sensor.scale.count;
    return !heading.unit[0] || !unit || is_scaled || is_same_unit(heading.unit, unit) ||
           FAIL(error, "%s: the column %s is in %s, but must be in %s",
                csv_file_name(reader->log.table), heading.name, heading.unit, unit);
}

#define NOTE_FLAW(reader, ...)                                                                     \
    do {                                                                                           \
        if (!(reader)->flaw.text[0]) {                                                             \
            error_set(&(reader)->flaw, __VA_ARGS__);                                               \
            error_prefix(&(reader)->flaw, "%s:%ld: ", csv_file_name((reader)->log.table),          \
                         csv_line((reader)->log.table));                                           \
        }                                                                                          \
    } while (0)

static bool read_values(struct reader *reader, struct error *error)
{
    FOR_EACH_BIT (slot, pose_inputs(reader->subject)) {
        double *value = signal_at(&reader->signals, (int)slot);
        if (!log_file_value(&reader->log, reader->channels[slot], value, error))
            return false;
        if (!log_file_has_value(&reader->log, reader->channels[slot])) {
            NOTE_FLAW(reader, "%s is empty", path_of(reader, (int)slot).text);
        } else if (fabs(*value) <= LARGEST) {
            reader->given |= BIT(slot);
        } else {
            NOTE_FLAW(reader, "%s is not finite, or above 1e9", path_of(reader, (int)slot).text);
            reader->given &= ~BIT(slot);
        }
    }
    return true;
}

static void take_row(struct reader *reader)
{
    const struct arm_model *model = &reader->subject->arm->plan.model;
    struct payload_sample sample;
    if (reader->given != pose_inputs(reader->subject))
        return;
    if (!payload_sample_of(model, &reader->signals.in, &sample)) {
        NOTE_FLAW(reader, "the quaternion of referencePose has no length");
        return;
    }
    if (reader->rows.count < MOST_ROWS)
        poses_add(&reader->rows, sample);
    else
        NOTE_FLAW(reader, "there are more than %d poses; give a trace its time", MOST_ROWS);
    if (isnan(reader->log.time))
        return;

    if (!screw_is_zero(&sample.reading)) {
        reader->jumps |=
            !screw_is_zero(&reader->last.reading) && tilt_between(&reader->last, &sample) > JUMP;
        reader->last = sample;
    }
    enum rest_news news = rest_watch(&reader->finder, model, reader->log.time, &reader->signals.in);
    reader->rests.count -= news == REST_BETTER_POSE;
    if (news != REST_NOTHING)
        poses_add(&reader->rests, reader->finder.pose);
}

static bool read_rows(struct reader *reader, struct error *error)
{
    FOR_EACH_BIT (slot, pose_inputs(reader->subject))
        if (!find_column(reader, (int)slot, error))
            return false;
    struct progress progress = progress_begin(false);
    enum csv_result result;
    while ((result = log_file_next(&reader->log, error)) == CSV_ROW && read_values(reader, error)) {
        take_row(reader);
        if (reader->log.rows % 1024 == 0 && !isnan(reader->log.time))
            progress_show(&progress, "read", reader->log.time, csv_progress(reader->log.table));
    }
    progress_end(&progress);
    return result == CSV_END;
}

/* A trace may jump too, where rows were lost, but it then has plenty of rests. */
static bool is_trace(const struct reader *reader)
{
    struct payload_fit fit;
    payload_fit(&reader->subject->arm->plan.model, reader->rests.at, reader->rests.count, &fit);
    return reader->rests.count && (!reader->jumps || !fit.poses_lacking);
}

bool poses_from_log(struct poses *poses, const struct calibrated_arm *subject, const char *path,
                    const struct invocation *call, struct error *error)
{
    struct reader reader = {.subject = subject};
    struct log_use use = {knows_column, &reader, .time_is_optional = true};
    bool ok = log_file_open(&reader.log, path, call, use, error) && read_rows(&reader, error);
    bool by_rests = ok && is_trace(&reader);
    if (by_rests)
        fprintf(stderr,
                "%s: a trace of %.4g s; only the rests in it count, of which there are %d\n",
                csv_file_name(reader.log.table), reader.log.time, reader.rests.count);
    else if (ok && reader.flaw.text[0])
        ok = FAIL(error, "%s", reader.flaw.text);
    *poses = by_rests ? reader.rests : reader.rows;
    free(by_rests ? reader.rows.at : reader.rests.at);
    log_file_close(&reader.log);
    return ok;
}
