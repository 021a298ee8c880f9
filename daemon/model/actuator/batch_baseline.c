#include "model/actuator/batch.h"

#include <stdint.h>

#define VECTOR_FUNCTION static inline __attribute__((always_inline))

typedef double vector __attribute__((vector_size(16)));
typedef int64_t vector_bits __attribute__((vector_size(16)));

#if defined(__x86_64__)
#include <emmintrin.h>
#define vector_lesser _mm_min_pd
#define vector_greater _mm_max_pd
#elif defined(__aarch64__)
#include <arm_neon.h>
#define vector_lesser vminq_f64
#define vector_greater vmaxq_f64
#else
VECTOR_FUNCTION vector vector_lesser(vector a, vector b)
{
    return (vector){lesser(a[0], b[0]), lesser(a[1], b[1])};
}

VECTOR_FUNCTION vector vector_greater(vector a, vector b)
{
    return (vector){greater(a[0], b[0]), greater(a[1], b[1])};
}
#endif

VECTOR_FUNCTION vector vector_gate_above(vector rate, vector value, vector high)
{
    return vector_lesser(rate, (vector)((vector_bits)rate & (value < high)));
}

VECTOR_FUNCTION vector vector_gate(vector rate, vector value, vector low, vector high)
{
    rate = vector_greater(rate, (vector)((vector_bits)rate & (value > low)));
    return vector_gate_above(rate, value, high);
}

#include "model/actuator/batch_kernel.h"

void actuator_kernel_baseline(struct actuator_lanes *lanes, int count, int substeps)
{
    advance_lanes(lanes, count, substeps);
}
