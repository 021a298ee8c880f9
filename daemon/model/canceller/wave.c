#include "model/canceller/wave.h"

#include "model/numeric.h"

#define TURN 6.283185307179586

struct wave wave_basis(double phase)
{
    /* The series of an eighth of the angle, doubled three times, is good to 1e-8. */
    double angle = (phase > 0.5 ? phase - 1 : phase) * (TURN / 8), square = angle * angle;
    double sine = angle * (1 + square * (-1.0 / 6 + square * (1.0 / 120 - square * (1.0 / 5040))));
    double cosine =
        1 + square * (-0.5 + square * (1.0 / 24 + square * (-1.0 / 720 + square * (1.0 / 40320))));
    for (int i = 0; i < 3; i++) {
        double doubled_sine = 2 * sine * cosine;
        cosine = cosine * cosine - sine * sine;
        sine = doubled_sine;
    }

    /* Each harmonic from two of half its order, which keeps the chain of products short. */
    struct wave basis;
    basis.cosine[0] = cosine;
    basis.sine[0] = sine;
#pragma GCC unroll 7
    for (int k = 1; k < WAVE_HARMONICS; k++) {
        int a = k / 2, b = k - 1 - a;
        basis.cosine[k] = basis.cosine[a] * basis.cosine[b] - basis.sine[a] * basis.sine[b];
        basis.sine[k] = basis.sine[a] * basis.cosine[b] + basis.cosine[a] * basis.sine[b];
    }
    return basis;
}

struct wave wave_advanced(const struct wave *wave, double phase)
{
    struct wave turn = wave_basis(phase), advanced;
    for (int k = 0; k < WAVE_HARMONICS; k++) {
        double cosine = wave->cosine[k], sine = wave->sine[k];
        advanced.cosine[k] = flush_tiny(cosine * turn.cosine[k] + sine * turn.sine[k]);
        advanced.sine[k] = flush_tiny(sine * turn.cosine[k] - cosine * turn.sine[k]);
    }
    return advanced;
}

/* Least squares along the reference's derivative: exact for a small lead, short of a large one. */
static double linear_lead(const struct wave *wave, const struct wave *reference)
{
    double along = 0, norm = 0;
    for (int k = 0; k < WAVE_HARMONICS; k++) {
        double cosine = (k + 1) * reference->sine[k], sine = -(k + 1) * reference->cosine[k];
        along += wave->cosine[k] * cosine + wave->sine[k] * sine;
        norm += cosine * cosine + sine * sine;
    }
    return norm > 0 ? flush_tiny(clamp(along / norm, -1, 1)) / TURN : 0;
}

double wave_lead(const struct wave *wave, const struct wave *reference)
{
    double lead = linear_lead(wave, reference);
    struct wave closer = wave_advanced(reference, lead);
    return lead + linear_lead(wave, &closer);
}

double wave_distance(const struct wave *a, const struct wave *b)
{
    struct wave difference = *a;
    wave_add(&difference, -1, b);
    return wave_dot(&difference, &difference);
}
