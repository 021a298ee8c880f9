/* A stand-in for the tick thread: the daemon's pacer and engine, with no transport. */
#pragma once

#include <pthread.h>

#include "config/config.h"
#include "rt/histogram.h"

struct probe {
    /* Set by the caller. */
    const struct config *config; /* with no axes, only wake-ups are measured */
    double duration;
    bool yields_to_daemon; /* end at once if an admitd starts */

    struct histogram lateness, compute_time;
    int64_t ticks, missed;

    /* Private. */
    pthread_t thread;
    _Atomic bool released, ended;
};

/* Makes every actuator cost what it does at a limit, wherever the probe's pushes take it. */
void probe_assume_saturation(struct config *config);

/* Starts `thread` at ordinary priority. It waits, so that the caller can pin and raise it. */
bool probe_start(struct probe *probe, struct error *error);

/* Measures, with progress shown, and ends the thread. False if it yielded to a daemon. */
bool probe_run(struct probe *probe, struct error *error);
