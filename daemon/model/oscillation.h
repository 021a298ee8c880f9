/* Recognises a velocity that keeps swinging to and fro, quickly and without dying down. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "schema/param.h"

struct oscillation_params {
    double min_frequency, min_speed; /* Hz, m/s */
    int cycles;
};

/* For a unit's `supervision`. Its configuration has `watches_oscillation` and `oscillation`. */
/* clang-format off */
#define OSCILLATION_ROWS(owner)                                                                    \
    {ROW("oscillation", BOOL, owner, watches_oscillation), .fallback = "false",                    \
     .help = "Sustained oscillation of the setpoint is fault 6"},                                  \
    {ROW("oscillationFrequency", NUMBER, owner, oscillation.min_frequency), .unit = "Hz",          \
     .fallback = "2", NOT_NEGATIVE, .flags = ABOVE_MIN,                                            \
     .help = "Slower swinging is taken to be meant"},                                              \
    {ROW("oscillationSpeed", NUMBER, owner, oscillation.min_speed), .unit = "m/s",                 \
     .fallback = "0.005", NOT_NEGATIVE, .flags = ABOVE_MIN,                                        \
     .help = "A swing counts once it is this fast"},                                               \
    {ROW("oscillationCycles", INTEGER, owner, oscillation.cycles), .fallback = "5",                \
     RANGE(2, 10000), .help = "How many cycles make it sustained"}
/* clang-format on */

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
