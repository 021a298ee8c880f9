/*
 * Learns the wave and the exact period of a disturbance whose rough period is known. Forces are in
 * N. A learner is part of a canceller's state, and so the tick's. Real-time safe.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "model/canceller/wave.h"

/* A wave that runs. */
struct oscillation {
    double phase; /* turns, 0 to 1 */
    double rate;  /* turns a tick; 0 when there is none */
    struct wave wave;
};

/* Sums over two cycles, weighted by a triangle: that is blind to a steady force and to a ramp. */
struct learner_window {
    double baseline, weight, sum;
    struct wave wave;
};

/* What a prediction leaves of the force in this cycle, less the trend of the last two. */
struct learner_misfit {
    double baseline, total, sum, squares;
    double last_mean, trend;
};

struct learner {
    struct oscillation model;
    int64_t cycles; /* since the start */
    int64_t run;    /* how many windows in a row the model is made of */
    struct learner_window rising, falling;
    struct wave last_wave;
    double last_mean, trend; /* the force under the wave, and its change in a cycle */
    double scatter;          /* the usual wave_distance from one window to the next; 0: unknown */
    int64_t cycle_ticks;
    struct learner_misfit own, rival;
    int64_t wins; /* cycles in a row in which the model has beaten the rival */
};

/* A model that the latest window has borne out without being part of it. */
struct learner_offer {
    struct oscillation model;
    double winning_ticks; /* for how long it has beaten the rival; 0 unless twice in a row */
};

/* Forgets everything and begins with this period, in ticks. */
void learner_start(struct learner *learner, double period);

/*
 * Takes this tick's force, and the rival prediction of it that the model is compared with. Returns
 * true if it has filled in `offer`, whose phase is that of the next tick.
 */
bool learner_step(struct learner *learner, double force, double rival, int memory_ticks,
                  struct learner_offer *offer);

/* Moves on one tick, and returns true if that begins a cycle. */
static inline bool oscillation_tick(struct oscillation *oscillation)
{
    oscillation->phase += oscillation->rate;
    if (oscillation->phase < 1)
        return false;
    oscillation->phase -= 1;
    return true;
}
