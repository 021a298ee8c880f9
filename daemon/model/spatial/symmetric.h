/* Small symmetric, positive definite systems, solved as L·D·Lᵀ. */
#pragma once

#include "model/spatial/chain.h"

/* Only the lower triangle is used. Factoring puts L in its place. */
struct symmetric {
    int size;
    double at[MAX_JOINTS][MAX_JOINTS];
    double inverse_pivots[MAX_JOINTS];
};

/* The matrix of left[i]·right[j], which must be symmetric. */
void symmetric_from_products(struct symmetric *matrix, int size, const struct screw *left,
                             const struct screw *right);

/* Adds `ridge` to the diagonal first. It must be above 0, and no pivot is taken as less. */
void symmetric_factor(struct symmetric *matrix, double ridge);

/* The rest take a factored matrix, and work in place. */

/* x = A⁻¹·x, which is the two halves below in turn. */
void symmetric_solve(const struct symmetric *matrix, double *x);
/* x = L⁻¹·x */
void symmetric_forward(const struct symmetric *matrix, double *x);
/* x = L⁻ᵀ·D⁻¹·x */
void symmetric_backward(const struct symmetric *matrix, double *x);

/* aᵀ·A⁻¹·b, for vectors that have been through symmetric_forward. */
static inline double symmetric_inner(const struct symmetric *matrix, const double *a,
                                     const double *b)
{
    double sum = 0;
    for (int i = 0; i < matrix->size; i++)
        sum += a[i] * b[i] * matrix->inverse_pivots[i];
    return sum;
}

double symmetric_trace_of_inverse(const struct symmetric *matrix);
