/* Where the polled drives are, as the devices' threads and the tick tell each other. Lock-free. */
#pragma once

#include <stdatomic.h>

#include "config/config.h"
#include "engine/unit.h"

#define NO_REPORT (-1)

/* One position signal that one device is sent. Positions are in the signal's own units. */
struct drive {
    int device;
    struct signal_ref signal;
    int report_device, report_value; /* the value that says where it is, or NO_REPORT */

    /* Its device's thread writes these; the tick also sets the first two. */
    _Atomic double confirmed;       /* the last valid position that it acknowledged; NaN if none */
    _Atomic bool is_confirmed_anew; /* `confirmed` is not from the retained state */
    _Atomic bool is_elsewhere;
    _Atomic bool has_blocked; /* a running setpoint; the tick clears it */

    /* The reporting device's thread writes these. */
    _Atomic double reported;
    _Atomic int64_t reported_at; /* CLOCK_MONOTONIC; 0 if never */

    /* The tick's: a struct motion_limits, of the running tuning. */
    _Atomic double limits[sizeof(struct motion_limits) / sizeof(double)];
};

struct drives {
    int count;
    struct drive *at;        /* by device, then by unit */
    uint64_t tuning_changes; /* the engine's count, as of their limits */
};

void drives_init(struct drives *drives, const struct config *config);
void drives_free(struct drives *drives);

/* From any thread. During a retune, each number is either the old one or the new one. */
struct motion_limits drive_limits(const struct drive *drive);

/* A device's thread: what a poll has just read. */
void drives_report(struct drives *drives, int device, const double *values);

/* The rest are the tick's, and real-time safe. */

/* Before the board is posted: takes up the limits of a new tuning or preset. */
void drives_follow_tuning(struct drives *drives, const struct engine *engine);
/* Adds what the gates have found to a frame that has its commands. */
void drives_gather(struct drives *drives, struct input_frame *frame);
/* Before the board is posted: a reset, or a first start, is somebody's word on where the machine
 * is. */
void drives_take_placings(struct drives *drives, const struct engine *engine);
