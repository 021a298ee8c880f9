/*
 * The noise canceller: finds a repeating disturbance in a force and predicts it. The caller owns
 * the state. For the tick's thread: all is real-time safe.
 */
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

/*
 * After a retune the old wave fades out, and the first new one fades in. It is kept apart from the
 * canceller's state, as it outlasts a canceller that is turned off. All zero is no glide.
 */
struct canceller_glide {
    int64_t ticks, out_ticks_left, in_ticks_left;
    double share; /* of the old wave, at the start of the glide */
    struct canceller_playback old;
};

/* Forgets everything. */
void canceller_restart(struct canceller_state *state);

/* Between two ticks: starts again for `params`, with a glide of `ticks`. */
void canceller_retune(struct canceller_state *state, struct canceller_glide *glide,
                      const struct canceller_params *params, int64_t ticks);

/* The repeating part of this tick's force, in N. The force is finite and at most 1e18. */
double canceller_step(struct canceller_state *state, const struct canceller_params *params,
                      double force);

static inline bool canceller_is_gliding(const struct canceller_glide *glide)
{
    return (glide->out_ticks_left | glide->in_ticks_left) != 0;
}

/* Each tick of a glide: what replaces canceller_step's `estimate`, or 0 if it is off. */
double canceller_glide_step(struct canceller_glide *glide, const struct canceller_state *state,
                            double force, double estimate);
