#include "model/actuator/batch.h"

#ifdef __x86_64__
#include <immintrin.h>

#define TARGET __attribute__((target("avx2,fma")))
#define VECTOR_FUNCTION static inline __attribute__((always_inline)) TARGET

typedef double vector __attribute__((vector_size(32)));

#define vector_lesser _mm256_min_pd
#define vector_greater _mm256_max_pd
/* Doubling is exact, so fusing it changes no bit. */
#define vector_add_twice(sum, term) _mm256_fmadd_pd(_mm256_set1_pd(2), term, sum)

/* A true comparison is a NaN, against which the minimum is its second operand; a false one is 0. */
VECTOR_FUNCTION vector vector_gate_above(vector rate, vector value, vector high)
{
    return _mm256_min_pd(_mm256_cmp_pd(value, high, _CMP_LT_OQ), rate);
}

VECTOR_FUNCTION vector vector_gate(vector rate, vector value, vector low, vector high)
{
    /* The sign of the rate picks the bound that matters. */
    vector may_rise = _mm256_cmp_pd(value, high, _CMP_LT_OQ);
    vector may_fall = _mm256_cmp_pd(value, low, _CMP_GT_OQ);
    return _mm256_and_pd(rate, _mm256_blendv_pd(may_rise, may_fall, rate));
}

#include "model/actuator/batch_kernel.h"

TARGET void actuator_kernel_avx2(struct actuator_lanes *lanes, int count, int substeps)
{
    advance_lanes(lanes, count, substeps);
}
#endif
