/* One cycle of a repeating force in N, as a Fourier series with no mean. Real-time safe. */
#pragma once

#define WAVE_HARMONICS 8

/* Index 0 is the fundamental. Phases are in turns. */
struct wave {
    double cosine[WAVE_HARMONICS], sine[WAVE_HARMONICS];
};

/* The cosine and sine of every harmonic at a phase between -0.5 and 1. */
struct wave wave_basis(double phase);

/* The wave whose value at p is that of this one at p + phase. */
struct wave wave_advanced(const struct wave *wave, double phase);

/* The small phase by which `reference` must be advanced to fit `wave`. */
double wave_lead(const struct wave *wave, const struct wave *reference);

/* The sum of the squared amplitudes of a - b. */
double wave_distance(const struct wave *a, const struct wave *b);

/* With a basis, the value at its phase; with itself, the sum of the squared amplitudes. */
static inline double wave_dot(const struct wave *a, const struct wave *b)
{
    /* Two sums in a fixed order: the compiler may pair them, and the bits stay the same. */
    double sums[2] = {0, 0};
    for (int k = 0; k < WAVE_HARMONICS; k += 2)
        for (int i = 0; i < 2; i++)
            sums[i] += a->cosine[k + i] * b->cosine[k + i] + a->sine[k + i] * b->sine[k + i];
    return sums[0] + sums[1];
}

static inline void wave_add(struct wave *restrict sum, double weight,
                            const struct wave *restrict wave)
{
    for (int k = 0; k < WAVE_HARMONICS; k++) {
        sum->cosine[k] += weight * wave->cosine[k];
        sum->sine[k] += weight * wave->sine[k];
    }
}
