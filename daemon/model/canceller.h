/* The noise canceller: finds a repeating disturbance in a force and predicts it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define CANCELLER_MAX_SAMPLES 2000
#define CANCELLER_MIN_SLOW_SAMPLES 100

struct canceller_params {
    bool enable;
    int fast_samples; /* anc/averageMaxSamples: the longest period, 1 to 2000 ticks */
    int slow_samples; /* anc/slowAverageMaxSamples: the time to learn, 100 to 2000 ticks */
};

/* Only 8-byte words and no pointers, as recordings copy it. All zero is a fresh state. */
struct canceller_state {
    int64_t ticks, period, best_lag;
    double best_mismatch;
    double history[4096];
};

/* Forgets everything, in constant time. Call it when the parameters change. Real-time safe. */
void canceller_restart(struct canceller_state *state);

/* The repeating part of this tick's force, which is finite and at most 1e18. Real-time safe. */
double canceller_step(struct canceller_state *state, const struct canceller_params *params,
                      double force);
