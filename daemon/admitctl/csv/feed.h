/* Plays a log's rows into input frames, one tick at a time. */
#pragma once

#include "admitctl/csv/input_columns.h"
#include "engine/port.h"

struct csv_feed {
    const struct config *config;
    struct log_file log;
    struct input_columns columns;
    struct input_port ports[MAX_UNITS];
    bool row_waits, ended;
    double answered; /* the time of the last tick that did not wait for the next row, in s */
};

/* The feed must be zeroed, and closed even after a failure. */
bool csv_feed_open(struct csv_feed *feed, const char *path, const struct config *config,
                   const struct invocation *call, struct error *error);
void csv_feed_close(struct csv_feed *feed);

/*
 * Updates the frame for a tick; call it for every tick in turn. CSV_END means that earlier ticks
 * have used every row, and the frame goes on holding the last.
 */
enum csv_result csv_feed_tick(struct csv_feed *feed, int64_t tick, struct input_frame *frame,
                              struct error *error);
