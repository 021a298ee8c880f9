#pragma once

#include <stdlib.h>

static inline int compare_doubles(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

/* Sorts the values, none of which may be NAN. 0 if there are none. */
static inline double median(double *values, int count)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return count ? (values[(count - 1) / 2] + values[count / 2]) / 2 : 0;
}
