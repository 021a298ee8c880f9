/* What a force reading holds besides the force. Samples are evenly spaced, and may be NAN. */
#pragma once

#define MOST_TONES 3

struct tone {
    double frequency; /* Hz */
    double amplitude; /* in the samples' unit */
};

/*
 * The standard deviation of the white noise in `samples`. Where `readings` repeats, the sample is
 * left out: that is a sensor slower than the log. The two may be the same array.
 */
double noise_level(const double *samples, const double *readings, int count);

/* The steady tones that stand out of the noise, strongest first. Returns how many there are. */
int noise_tones(const double *samples, int count, double period, struct tone tones[MOST_TONES]);
