/* The models' shared arithmetic. It uses only + - * /, so every CPU and libc gives equal bits. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Unlike fmin and fmax these are one instruction. No caller passes NaN. */
static inline double lesser(double a, double b)
{
    return a < b ? a : b;
}

static inline double greater(double a, double b)
{
    return a > b ? a : b;
}

static inline double clamp(double value, double low, double high)
{
    return lesser(greater(value, low), high);
}

static inline uint64_t bits_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

#define TINY 1e-100

/* A decaying value would stick at a denormal, where arithmetic is many times slower. */
static inline double flush_tiny(double value)
{
    return fabs(value) < TINY ? 0 : value;
}

/* 1 - exp(-a) for a >= 0: a short series on a halved argument, then doubled back. */
static inline double decayed_share(double a)
{
    if (a > 40)
        return 1;
    int halvings = 0;
    for (; a > 1.0 / 32; halvings++)
        a /= 2;
    double share = 0;
    for (int term = 9; term >= 1; term--)
        share = a / term * (1 - share);
    for (; halvings; halvings--)
        share *= 2 - share;
    return share;
}

/* `remaining` of the way back from `to` to `from`; exact at both ends, whatever their sizes. */
static inline double blend(double from, double to, double remaining)
{
    return remaining > 0.5 ? from + (1 - remaining) * (to - from) : to + remaining * (from - to);
}
