/* Recognises a velocity that keeps swinging to and fro, quickly and without dying down. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct oscillation_params {
    double min_frequency, min_speed; /* Hz, m/s */
    int cycles;
};

/* All zero is a fresh detector. */
struct oscillation_state {
    double direction; /* of the present swing: 1, -1, or 0 before the first */
    double swing_age, swing_peak, last_peak; /* s, m/s, m/s */
    double first_span;                       /* m/s from peak to peak, when the count began */
    int64_t swings;
    double last_span;
    int64_t shrinking_swings; /* in a row */
};

/*
 * True once the oscillation has lasted `cycles`. `velocity` is in m/s and `dt` in s. For the tick's
 * thread, which owns the state: real-time safe.
 */
bool oscillation_step(const struct oscillation_params *params, struct oscillation_state *state,
                      double velocity, double dt);
