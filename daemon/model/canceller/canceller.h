/* The noise canceller: finds a repeating disturbance in a force and predicts it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "model/canceller/learner.h"
#include "model/canceller/search.h"

#define CANCELLER_MAX_SAMPLES 2000
#define CANCELLER_MIN_SLOW_SAMPLES 100

struct canceller_params {
    bool enable;
    int fast_samples; /* anc/averageMaxSamples: the longest period, 1 to 2000 ticks */
    int slow_samples; /* anc/slowAverageMaxSamples: the time to learn, 100 to 2000 ticks */
};

/* Octave n looks for periods of about 20 to 40 times 2^n ticks. */
#define CANCELLER_OCTAVES 7

struct canceller_octave {
    double sum;        /* of the forces that make the search's next sample */
    int64_t confirmed; /* the search's last block had a period */
    int64_t dissents;  /* blocks in a row whose period was not the learner's */
    struct period_search search;
    struct learner learner;
};

/* How much a signal has lately varied. */
struct canceller_unrest {
    double baseline, power;
};

/* The wave that is being subtracted, and the watch on whether that helps. */
struct canceller_playback {
    struct oscillation model;
    int64_t source; /* 1 + the octave that keeps the model fresh, or 0 */
    double size;    /* the root of the wave's squared amplitudes */
    struct canceller_unrest with, without;
    /* Both since it last did clear good. Any harm mutes it. */
    int64_t harmful_ticks, unproven_ticks;
};

/* Only 8-byte words and no pointers, as recordings copy it. All zero is a fresh state. */
struct canceller_state {
    int64_t ticks;
    struct canceller_playback playback;
    struct canceller_octave octaves[CANCELLER_OCTAVES];
};

/* Forgets everything. Call it when the parameters change. Real-time safe. */
void canceller_restart(struct canceller_state *state);

/* The repeating part of this tick's force, which is finite and at most 1e18. Real-time safe. */
double canceller_step(struct canceller_state *state, const struct canceller_params *params,
                      double force);
