#include "model/spatial/symmetric.h"

#include "base/macros.h"

/* The usual sizes get loops of a known length, which unroll. The arithmetic is the same. */
#define WITH_SIZE(function, size, ...)                                                             \
    ((size) == 6   ? function(6, __VA_ARGS__)                                                      \
     : (size) == 7 ? function(7, __VA_ARGS__)                                                      \
                   : function(size, __VA_ARGS__))

#ifdef __clang__
#define UNROLLED_IF_KNOWN
#else
#define UNROLLED_IF_KNOWN _Pragma("GCC unroll 7")
#endif

ALWAYS_INLINE void fill(int size, struct symmetric *restrict matrix, const struct screw *left,
                        const struct screw *right)
{
    matrix->size = size;
    UNROLLED_IF_KNOWN
    for (int i = 0; i < size; i++) {
        UNROLLED_IF_KNOWN
        for (int j = 0; j < i + 1; j++)
            matrix->at[i][j] = screw_dot(&left[i], &right[j]);
    }
}

void symmetric_from_products(struct symmetric *matrix, int size, const struct screw *left,
                             const struct screw *right)
{
    WITH_SIZE(fill, size, matrix, left, right);
}

ALWAYS_INLINE void factor(int size, struct symmetric *matrix, double ridge)
{
    UNROLLED_IF_KNOWN
    for (int k = 0; k < size; k++) {
        double inverse = 1 / greater(matrix->at[k][k] + ridge, ridge), column[MAX_JOINTS];
        matrix->inverse_pivots[k] = inverse;
        UNROLLED_IF_KNOWN
        for (int i = k + 1; i < size; i++) {
            column[i] = matrix->at[i][k];
            double share = matrix->at[i][k] = column[i] * inverse;
            UNROLLED_IF_KNOWN
            for (int j = k + 1; j < i + 1; j++)
                matrix->at[i][j] -= share * column[j];
        }
    }
}

void symmetric_factor(struct symmetric *matrix, double ridge)
{
    WITH_SIZE(factor, matrix->size, matrix, ridge);
}

ALWAYS_INLINE void forward(int size, const struct symmetric *matrix, double *restrict x)
{
    UNROLLED_IF_KNOWN
    for (int i = 1; i < size; i++) {
        UNROLLED_IF_KNOWN
        for (int j = 0; j < i; j++)
            x[i] -= matrix->at[i][j] * x[j];
    }
}

ALWAYS_INLINE void backward(int size, const struct symmetric *matrix, double *restrict x)
{
    UNROLLED_IF_KNOWN
    for (int done = 0; done < size; done++) {
        int i = size - 1 - done;
        x[i] *= matrix->inverse_pivots[i];
        UNROLLED_IF_KNOWN
        for (int later = 0; later < done; later++)
            x[i] -= matrix->at[size - 1 - later][i] * x[size - 1 - later];
    }
}

void symmetric_forward(const struct symmetric *matrix, double *x)
{
    WITH_SIZE(forward, matrix->size, matrix, x);
}

void symmetric_backward(const struct symmetric *matrix, double *x)
{
    WITH_SIZE(backward, matrix->size, matrix, x);
}

void symmetric_solve(const struct symmetric *matrix, double *x)
{
    symmetric_forward(matrix, x);
    symmetric_backward(matrix, x);
}

/* Column by column of L⁻¹, which has ones on its diagonal and nothing above. */
ALWAYS_INLINE double trace_of_inverse(int size, const struct symmetric *matrix)
{
    double trace = 0;
    UNROLLED_IF_KNOWN
    for (int k = 0; k < size; k++) {
        double column[MAX_JOINTS], sum = matrix->inverse_pivots[k];
        UNROLLED_IF_KNOWN
        for (int i = k + 1; i < size; i++) {
            column[i] = -matrix->at[i][k];
            UNROLLED_IF_KNOWN
            for (int j = k + 1; j < i; j++)
                column[i] -= matrix->at[i][j] * column[j];
            sum += column[i] * column[i] * matrix->inverse_pivots[i];
        }
        trace += sum;
    }
    return trace;
}

double symmetric_trace_of_inverse(const struct symmetric *matrix)
{
    return WITH_SIZE(trace_of_inverse, matrix->size, matrix);
}
