/* Decides when the next tick is, and sleeps until then. All real-time safe. */
#pragma once

#include "client/layout.h"

/* Times are CLOCK_MONOTONIC in nanoseconds. */
struct pacer {
    int64_t period, spin;
    int64_t deadline; /* of the internal timer */
    int64_t earliest; /* that a client may trigger a tick */
    int64_t last_wake;
    int64_t due;  /* while it keeps time: the latest for the next tick; else 0 */
    int64_t debt; /* how far model time has lately fallen behind */
};

struct wake {
    int64_t time, lateness;
    int64_t missed;  /* ticks that are skipped */
    int64_t elapsed; /* since the last tick */
};

struct pacer pacer_start(int64_t period, int64_t spin);

/* The internal clock: absolute deadlines, and no burst after a late one. */
struct wake pacer_wait(struct pacer *pacer);

/*
 * clock: input. Returns when the doorbell, which may be NULL, has passed `paces_used`, or when the
 * internal timer has taken over.
 */
struct wake pacer_wait_for_input(struct pacer *pacer, const struct doorbell *doorbell,
                                 uint32_t paces_used);

/* Holds the timer back after a tick that used a pace, even if the timer had started that tick. */
void pacer_expect_input(struct pacer *pacer, int64_t last_paced);

/* Before each wait for input: while `keeps` holds, a slow client cannot stretch model time. */
void pacer_keep_time(struct pacer *pacer, bool keeps);

/* Whether a client has lately paced the tick more than a tenth slower than the period. */
bool pacer_runs_slow(const struct pacer *pacer);
