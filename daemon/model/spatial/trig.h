/* Trigonometry from + - * / and sqrt. The C library's last bit differs from host to host. */
#pragma once

#include "model/numeric.h"

struct sine_cosine {
    double sine, cosine;
};

/* Within 3e-16 up to a million radians, and still within 2e-7 at 1e9. */
static inline struct sine_cosine sine_cosine(double angle)
{
    typedef double pair __attribute__((vector_size(16)));

    /* Adding 1.5·2^52 rounds to a whole number, and leaves that in the lowest bits. */
    double shifted = angle * M_2_PI + 0x1.8p52, quarters = shifted - 0x1.8p52;
    /* The first part of pi/2 has 33 bits, so its product is exact. */
    double x = angle - quarters * 0x1.921fb544p0 - quarters * 0x1.0b4611a626331p-34;

    /* Taylor's series of both, side by side, from their second terms on. */
    static const pair terms[] = {{-1 / 6., -1 / 2.},
                                 {1 / 120., 1 / 24.},
                                 {-1 / 5040., -1 / 720.},
                                 {1 / 362880., 1 / 40320.},
                                 {-1 / 39916800., -1 / 3628800.},
                                 {1 / 6227020800., 1 / 479001600.},
                                 {-1 / 1307674368000., -1 / 87178291200.},
                                 {1 / 355687428096000., 1 / 20922789888000.}};
    pair x2 = {x * x, x * x}, x4 = x2 * x2, first = {x, 1};
    pair low = terms[0] + x2 * terms[1] + x4 * (terms[2] + x2 * terms[3]);
    pair high = terms[4] + x2 * terms[5] + x4 * (terms[6] + x2 * terms[7]);
    pair near = first + first * x2 * (low + x4 * x4 * high);

    static const pair kept[] = {{1, 1}, {0, 0}, {-1, -1}, {0, 0}};
    static const pair swapped[] = {{0, 0}, {1, -1}, {0, 0}, {-1, 1}};
    uint64_t quadrant = bits_of(shifted) & 3;
    pair result = kept[quadrant] * near + swapped[quadrant] * (pair){near[1], near[0]};
    return (struct sine_cosine){result[0], result[1]};
}

/* As atan2, within 1e-15; 0 at the origin. */
double arc_tangent(double y, double x);
