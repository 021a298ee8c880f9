/* Puts what the tick reports into the log: in words, once, and never in a flood. */
#pragma once

#include "base/log.h"
#include "rt/exchange.h"
#include "schema/warning.h"

/* Lets a few lines through at once, and then one every few seconds. */
struct allowance {
    int64_t spent_until;
    long skipped;
};

/* Start from {0}. */
struct unit_log {
    struct logged_unit {
        int state, fault, preset;
        struct allowance faults, presets, others;
        int64_t warning_seen_at[WARNING_COUNT];
    } units[MAX_UNITS];
    uint64_t missed;
    int64_t missed_quiet_until;
};

/* Call several times a second. */
void unit_log_update(struct unit_log *log, struct exchange *exchange);
