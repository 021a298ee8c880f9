/* The instruction sets that the models' vector code is built for. One is chosen at run time. */
#pragma once

#include <stdbool.h>

/* Slowest first. All give the same bits. */
enum vector_variant {
    VECTOR_BASELINE, /* two lanes: SSE2, NEON or whatever the compiler makes of them */
    VECTOR_AVX2,
    VECTOR_AVX512,
    VECTOR_VARIANT_COUNT,
};

static inline bool vector_variant_supported(enum vector_variant variant)
{
#ifdef __x86_64__
    if (variant == VECTOR_AVX2)
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    /* VBMI2 is not used. It rules out the first AVX-512 cores, which stall to change clock. */
    if (variant == VECTOR_AVX512)
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vbmi2");
#endif
    return variant == VECTOR_BASELINE;
}

static inline enum vector_variant vector_variant_fastest(void)
{
    enum vector_variant variant = VECTOR_VARIANT_COUNT - 1;
    while (!vector_variant_supported(variant))
        variant--;
    return variant;
}
