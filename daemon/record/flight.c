#include "record/flight.h"

#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/memory.h"
#include "base/thread.h"
#include "model/numeric.h"
#include "record/backlog.h"
#include "record/chunk.h"
#include "record/flight_file.h"

/* A record ends this long after the last fault or stop, or at most so long after the first. */
#define CALM_SECONDS 0.25
#define LONGEST_TAIL_SECONDS 5.0
#define DISK_PATIENCE_SECONDS 1.0
#define FULL_RECORDS_IN_BUDGET 4

/* Old ticks go a segment at a time, so these say how closely the two limits are met. */
#define SEGMENTS_IN_DURATION 4
#define SEGMENTS_IN_BUFFER 8
#define SHORTEST_SEGMENT_SECONDS 0.1

struct flight {
    char *folder;
    int keep;
    uint64_t budget;
    char names[MAX_UNITS][NAME_SIZE];
    uint64_t duration, segment_length, calm, longest_tail; /* in ticks */
    struct buffer preamble, ending;
    struct backlog backlog;

    uint64_t segment_tick;
    size_t segment_bytes;
    bool asked;

    struct trace_alarm alarm; /* whose tail is running */
    uint64_t alarm_tick, alarm_position, unrest_tick;

    bool writing;
    pthread_t writer;
    struct log_limit too_small;
};

struct flight *flight_create(const struct config *config, const char *state_dir)
{
    const struct recorder_config *wishes = &config->recorder;
    if (wishes->duration == 0)
        return NULL;
    double segment = greater(wishes->duration / SEGMENTS_IN_DURATION, SHORTEST_SEGMENT_SECONDS);
    uint64_t budget = wishes->disk_megabytes == UNSET
                          ? FULL_RECORDS_IN_BUDGET * wishes->max_megabytes
                          : wishes->disk_megabytes;
    struct flight *flight = allocate(1, sizeof *flight);
    *flight = (struct flight){
        .folder = duplicate(state_dir),
        .keep = wishes->keep,
        .budget = budget << 20,
        .duration = (uint64_t)ceil(wishes->duration / config->period),
        .segment_length = (uint64_t)ceil(segment / config->period),
        .calm = (uint64_t)ceil(CALM_SECONDS / config->period),
        .longest_tail = (uint64_t)ceil(LONGEST_TAIL_SECONDS / config->period),
    };
    for (int i = 0; i < config->engine.unit_count; i++)
        memcpy(flight->names[i], config->engine.units[i]->name, NAME_SIZE);
    chunk_put_preamble(&flight->preamble, &config->engine);
    chunk_put_text(&flight->ending, CHUNK_END, "");
    /* No record may be larger than the whole budget. */
    size_t largest = (size_t)lesser(wishes->max_megabytes, (double)budget) << 20;
    flight->backlog.limit = largest - flight->preamble.size - flight->ending.size;
    return flight;
}

static bool disk_is_free(struct flight *flight, double patience)
{
    flight->writing = flight->writing && !thread_join_within(flight->writer, patience);
    return !flight->writing;
}

static void start_writing(struct flight *flight)
{
    size_t before = flight->preamble.size, held = backlog_size(&flight->backlog);
    size_t size = before + held + flight->ending.size;
    struct flight_file *file = allocate(1, sizeof *file + size);
    file->folder = duplicate(flight->folder);
    file->keep = flight->keep;
    file->budget = flight->budget;
    file->fault = flight->alarm.fault;
    file->size = size;
    memcpy(file->unit, flight->names[flight->alarm.unit], NAME_SIZE);
    memcpy(file->bytes, flight->preamble.data, before);
    backlog_copy(&flight->backlog, file->bytes + before);
    memcpy(file->bytes + before + held, flight->ending.data, flight->ending.size);
    flight->writing = flight_file_start(&flight->writer, file);
}

static void end_tail(struct flight *flight, double patience)
{
    if (backlog_size(&flight->backlog) == 0)
        log_message(LEVEL_ERROR, "the flight record is lost: recorder/maxMegabytes is too small");
    else if (disk_is_free(flight, patience))
        start_writing(flight);
    else
        log_message(LEVEL_ERROR,
                    "the flight record is lost: the disk has not taken the last one yet");
    flight->alarm = (struct trace_alarm){0};
}

/* The tail also runs on while the disk is busy, but never so far as to push its own fault out. */
static void follow_tail(struct flight *flight, const struct trace_message *message)
{
    if (message->alarm.fault && !flight->alarm.fault) {
        flight->alarm = message->alarm;
        flight->alarm_tick = message->tick;
        flight->alarm_position = flight->backlog.end;
    }
    if (!flight->alarm.fault)
        return;
    if (message->alarm.fault || message->stopping)
        flight->unrest_tick = message->tick;
    if (message->tick - flight->alarm_tick >= flight->longest_tail ||
        flight->backlog.end - flight->alarm_position >= flight->backlog.limit / 3 ||
        (message->tick - flight->unrest_tick >= flight->calm && disk_is_free(flight, 0)))
        end_tail(flight, 0);
}

bool flight_take(struct flight *flight, const struct scribe *scribe)
{
    const struct trace_message *message = &scribe->message;
    if (message->is_snapshot) {
        backlog_begin_segment(&flight->backlog, message->tick);
        flight->segment_tick = message->tick;
        flight->segment_bytes = 0;
        flight->asked = false;
    }
    if (!backlog_add(&flight->backlog, scribe->chunks.data, scribe->chunks.size) &&
        message->is_snapshot)
        log_limited(&flight->too_small, 3600, LEVEL_WARNING,
                    "recorder/maxMegabytes is too small for one snapshot of these units (%zu KiB)",
                    scribe->chunks.size >> 10);
    if (message->is_snapshot)
        return false;

    follow_tail(flight, message);
    if (!flight->alarm.fault && message->tick > flight->duration)
        backlog_keep_from(&flight->backlog, message->tick - flight->duration);

    flight->segment_bytes += scribe->chunks.size;
    bool asks =
        !flight->asked && (message->tick - flight->segment_tick >= flight->segment_length ||
                           flight->segment_bytes >= flight->backlog.limit / SEGMENTS_IN_BUFFER);
    flight->asked |= asks;
    return asks;
}

void flight_destroy(struct flight *flight)
{
    if (!flight)
        return;
    if (flight->alarm.fault)
        end_tail(flight, DISK_PATIENCE_SECONDS);
    if (!disk_is_free(flight, 2 * DISK_PATIENCE_SECONDS)) {
        log_message(LEVEL_ERROR, "the disk has not taken the flight record; stopping without it");
        pthread_detach(flight->writer);
    }
    backlog_free(&flight->backlog);
    buffer_free(&flight->preamble);
    buffer_free(&flight->ending);
    free(flight->folder);
    free(flight);
}
