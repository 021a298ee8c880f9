#include "model/admittance/bank.h"

#ifdef __x86_64__
#include <immintrin.h>

#define LANES 4
#define TARGET __attribute__((target("avx2")))
#include "model/admittance/lanes/types.h"

#define vector_lesser _mm256_min_pd
#define vector_greater _mm256_max_pd
#define vector_sqrt _mm256_sqrt_pd

VECTOR_FUNCTION vector vector_choose(mask lanes, vector yes, vector no)
{
    return _mm256_blendv_pd(no, yes, (vector)lanes);
}

VECTOR_FUNCTION unsigned lane_bits(mask lanes)
{
    return _mm256_movemask_pd((vector)lanes);
}

VECTOR_FUNCTION void gather_pair(vector *pair, const double *const from[LANES], int word)
{
    vector even = _mm256_loadu2_m128d(from[2] + word, from[0] + word);
    vector odd = _mm256_loadu2_m128d(from[3] + word, from[1] + word);
    pair[0] = _mm256_unpacklo_pd(even, odd);
    pair[1] = _mm256_unpackhi_pd(even, odd);
}

VECTOR_FUNCTION void scatter_pair(const vector *pair, double *const to[LANES], int word)
{
    _mm256_storeu2_m128d(to[2] + word, to[0] + word, _mm256_unpacklo_pd(pair[0], pair[1]));
    _mm256_storeu2_m128d(to[3] + word, to[1] + word, _mm256_unpackhi_pd(pair[0], pair[1]));
}

#include "model/admittance/lanes/step.h"

const struct admittance_kernel admittance_kernel_avx2 = {LANES, load_bank, step_bank};
#endif
