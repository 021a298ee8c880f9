/* Arithmetic that the models share. It uses only + - * /, so every CPU and libc gives equal bits.
 */
#pragma once

#include <math.h>
#include <stdbool.h>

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

#define TINY 1e-100

/* A decaying value would stick at a denormal, where arithmetic is many times slower. */
static inline double flush_tiny(double value)
{
    return fabs(value) < TINY ? 0 : value;
}
