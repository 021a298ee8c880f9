/*
 * The one rule for what a drive may be sent: no valid position that is a step from where it is.
 * A gate stands between one unit and one device, and belongs to that device's thread.
 * Times are CLOCK_MONOTONIC in nanoseconds, and durations in seconds.
 */
#pragma once

#include "model/admittance/params.h"
#include "rt/drives.h"

enum gate_phase {
    PHASE_NOT_VALID,
    PHASE_AT_REST,
    PHASE_STOPPING,
    PHASE_RUNNING,
};

enum gate_mode {
    GATE_CLOSED,
    GATE_OPEN,        /* the drive gets the setpoint itself */
    GATE_CATCHING_UP, /* it gets a way to the setpoint that keeps the limits */
};

/* One position. */
struct gate_lane {
    struct drive *drive;

    /* The caller's, before each decision. */
    struct pva setpoint;
    double resolution; /* of the registers that carry and report it */
    double reported;   /* NaN unless it is fresh */

    struct pva offer; /* the decision */

    /* The gate's own. */
    double confirmed;
    struct pva sent;
    struct range written; /* spans `confirmed` and the positions since, which may have arrived */
    double last_step;     /* to `sent`: the drive has not been seen to make it */
    double behind;        /* the setpoint less `sent`, as of the delivery */
    double distance, lag; /* from the offer to the report: the last, and the last outside a stop */
    bool catches_up;
};

/* Start from {0}, with the lanes. */
struct gate {
    struct gate_lane *lanes;
    int lane_count;
    enum gate_mode mode, offered_mode;
    bool has_failed;  /* the last positions may not have arrived */
    bool is_waiting;  /* the decision is "not valid" only for want of a report, in mid-run */
    bool was_running; /* the unit, as of `heard_at` */
    int64_t heard_at; /* when the device last took a decision */
};

struct gate_poll {
    int64_t now;
    double period, interval; /* from one poll to the next: as configured, and as it usually is */
    enum gate_phase phase;
    bool follows_pause; /* this poll comes much later than that */
    bool fits;          /* every position fits its registers */
};

/* Whether the next decision depends on where the drive is just now. */
bool gate_wants_report(const struct gate *gate, const struct gate_poll *poll);

/* Fills in each lane's offer, and tells the tick. False: no position, and valid is 0. */
bool gate_decide(struct gate *gate, const struct gate_poll *poll);

/* After each decision: whether the device has acknowledged it. */
void gate_settle(struct gate *gate, const struct gate_poll *poll, bool delivered);
