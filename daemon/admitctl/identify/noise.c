#include "admitctl/identify/noise.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "admitctl/identify/median.h"
#include "base/memory.h"

#define SIGMAS_PER_MEDIAN 1.4826
#define FEWEST_SEGMENTS 3
#define LONGEST_SEGMENT 2048
/* A tone is so many times the median of so many bins around it. */
#define STANDS_OUT 4
#define NEIGHBOURS 25

double noise_level(const double *samples, const double *readings, int count)
{
    double *bends = allocate(count, sizeof *bends), last = NAN, before = NAN;
    int used = 0;
    for (int k = 0; k < count; k++) {
        if (k && readings[k] == readings[k - 1])
            continue;
        bends[used] = fabs(samples[k] - 2 * last + before);
        used += !isnan(bends[used]);
        before = last;
        last = samples[k];
    }
    /* A reading that hardly ever changes shows only the force's own steps. */
    double level = used < count / 50 ? 0 : SIGMAS_PER_MEDIAN * median(bends, used) / sqrt(6);
    free(bends);
    return level;
}

/* Goertzel's recurrence, on samples under a Hann window. */
static double amplitude_at(const double *windowed, int length, int bin)
{
    double factor = 2 * cos(2 * M_PI * bin / length), last = 0, before = 0;
    for (int k = 0; k < length; k++) {
        double next = windowed[k] + factor * last - before;
        before = last;
        last = next;
    }
    return 4 * sqrt(fabs(last * last + before * before - factor * last * before)) / length;
}

/* The median over the segments, so that an impact in a few of them does not count. */
static void take_spectrum(const double *samples, int count, int length, double *spectrum)
{
    double *windowed = allocate(count, sizeof *windowed);
    double *amplitudes = allocate(count / length, sizeof *amplitudes);
    int used = 0;
    for (int start = 0; start + length <= count; start += length) {
        double sum = 0;
        for (int k = 0; k < length; k++)
            sum += windowed[used * length + k] =
                samples[start + k] * pow(sin(M_PI * k / length), 2);
        used += !isnan(sum);
    }
    for (int bin = 0; used >= FEWEST_SEGMENTS && bin < length / 2; bin++) {
        for (int i = 0; i < used; i++)
            amplitudes[i] = amplitude_at(&windowed[(size_t)i * length], length, bin);
        spectrum[bin] = median(amplitudes, used);
    }
    free(windowed);
    free(amplitudes);
}

static bool stands_out(const double *spectrum, int bins, int bin)
{
    double around[NEIGHBOURS];
    int first = (int)fmin(fmax(bin - 0.5 * (NEIGHBOURS - 1), 0), bins - NEIGHBOURS);
    memcpy(around, spectrum + first, sizeof around);
    return spectrum[bin] > spectrum[bin - 1] && spectrum[bin] >= spectrum[bin + 1] &&
           spectrum[bin] > STANDS_OUT * median(around, NEIGHBOURS) &&
           spectrum[bin] > 1e-9 * spectrum[0] + 1e-9;
}

int noise_tones(const double *samples, int count, double period, struct tone tones[MOST_TONES])
{
    int length =
        (int)fmin(fmin(round(1 / period), LONGEST_SEGMENT), count / (FEWEST_SEGMENTS + 1.0));
    int bins = length / 2, found = 0;
    if (bins < NEIGHBOURS)
        return 0;
    double spectrum[LONGEST_SEGMENT / 2] = {0};
    take_spectrum(samples, count, length, spectrum);
    for (int bin = 3; bin + 1 < bins; bin++) {
        if (!stands_out(spectrum, bins, bin))
            continue;
        /* Where between two bins the tone lies, and how much of it the window lost there. */
        const double *peak = &spectrum[bin];
        double offset = 2 * (peak[1] - peak[-1]) / (peak[-1] + 2 * peak[0] + peak[1]);
        double gain = offset ? sin(M_PI * offset) / (M_PI * offset * (1 - offset * offset)) : 1;
        struct tone tone = {(bin + offset) / (length * period), *peak / gain};
        int at = found < MOST_TONES ? found++ : MOST_TONES;
        for (; at > 0 && tones[at - 1].amplitude < tone.amplitude; at--)
            if (at < MOST_TONES)
                tones[at] = tones[at - 1];
        if (at < MOST_TONES)
            tones[at] = tone;
    }
    return found;
}
