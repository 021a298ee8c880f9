/* The lanes of a batch as vectors, for the file of an instruction set that has defined `vector`. */
#pragma once

#include "model/actuator/batch.h"

#define WIDTH ((int)(sizeof(vector) / sizeof(double)))

typedef vector __attribute__((may_alias)) stored_vector;
typedef int64_t vector_mask __attribute__((vector_size(sizeof(vector))));

VECTOR_FUNCTION vector load(const double *lanes, int index)
{
    return ((const stored_vector *)lanes)[index];
}

VECTOR_FUNCTION bool holds_in_all(vector_mask lanes)
{
    int64_t all = -1;
    for (int lane = 0; lane < WIDTH; lane++)
        all &= lanes[lane];
    return all;
}
