/* Plays a CSV's rows into input frames, one tick at a time. */
#pragma once

#include "admitctl/csv/input_columns.h"
#include "engine/port.h"

struct csv_feed {
    const struct config *config;
    struct csv_reader *reader;
    struct input_columns columns;
    struct input_port ports[MAX_AXES];
    bool row_waits, ended;
    long rows;
    double first_time, time; /* in the file's unit */
};

/* The feed must be zeroed. */
bool csv_feed_open(struct csv_feed *feed, const char *path, const struct config *config,
                   const struct invocation *call, struct error *error);
void csv_feed_close(struct csv_feed *feed);

/*
 * Updates the frame for a tick; call it for every tick in turn. CSV_END means that earlier ticks
 * have used every row, and the frame goes on holding the last.
 */
enum csv_result csv_feed_tick(struct csv_feed *feed, int64_t tick, struct input_frame *frame,
                              struct error *error);
