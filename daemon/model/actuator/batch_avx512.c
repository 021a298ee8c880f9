#include "model/actuator/batch.h"

#ifdef __x86_64__
#include <immintrin.h>

#define TARGET __attribute__((target("avx512f")))
#define VECTOR_FUNCTION static inline __attribute__((always_inline)) TARGET

typedef double vector __attribute__((vector_size(64)));

#define vector_lesser _mm512_min_pd
#define vector_greater _mm512_max_pd

VECTOR_FUNCTION vector vector_gate_above(vector rate, vector value, vector high)
{
    vector zero = {0};
    return _mm512_mask_min_pd(rate, _mm512_cmp_pd_mask(value, high, _CMP_GE_OQ), rate, zero);
}

VECTOR_FUNCTION vector vector_gate(vector rate, vector value, vector low, vector high)
{
    vector zero = {0};
    rate = vector_gate_above(rate, value, high);
    return _mm512_mask_max_pd(rate, _mm512_cmp_pd_mask(value, low, _CMP_LE_OQ), rate, zero);
}

#include "model/actuator/batch_kernel.h"

TARGET void actuator_kernel_avx512(struct actuator_lanes *lanes, int count, int substeps)
{
    advance_lanes(lanes, count, substeps);
}
#endif
