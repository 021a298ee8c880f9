#include <string.h>

#include "model/admittance/bank.h"

#define LANES 2
#define TARGET
#include "model/admittance/lanes/types.h"

VECTOR_FUNCTION vector vector_choose(mask lanes, vector yes, vector no)
{
    return (vector)((lanes & (mask)yes) | (~lanes & (mask)no));
}

#ifdef __x86_64__
#include <emmintrin.h>
#define vector_lesser _mm_min_pd
#define vector_greater _mm_max_pd
#define vector_sqrt _mm_sqrt_pd
#define lane_bits(lanes) ((unsigned)_mm_movemask_pd((vector)(lanes)))
#else
/* NEON's own minimum and maximum treat the sign of a zero differently. */
VECTOR_FUNCTION vector vector_lesser(vector a, vector b)
{
    return vector_choose(a < b, a, b);
}

VECTOR_FUNCTION vector vector_greater(vector a, vector b)
{
    return vector_choose(a > b, a, b);
}

VECTOR_FUNCTION vector vector_sqrt(vector value)
{
    return (vector){sqrt(value[0]), sqrt(value[1])};
}

VECTOR_FUNCTION unsigned lane_bits(mask lanes)
{
    return (lanes[0] & 1) | (lanes[1] & 2);
}
#endif

VECTOR_FUNCTION void gather_pair(vector *pair, const double *const from[LANES], int word)
{
    vector first, second;
    memcpy(&first, from[0] + word, sizeof first);
    memcpy(&second, from[1] + word, sizeof second);
    pair[0] = (vector){first[0], second[0]};
    pair[1] = (vector){first[1], second[1]};
}

VECTOR_FUNCTION void scatter_pair(const vector *pair, double *const to[LANES], int word)
{
    vector first = {pair[0][0], pair[1][0]}, second = {pair[0][1], pair[1][1]};
    memcpy(to[0] + word, &first, sizeof first);
    memcpy(to[1] + word, &second, sizeof second);
}

#include "model/admittance/lanes/step.h"

const struct admittance_kernel admittance_kernel_baseline = {LANES, load_bank, step_bank};
