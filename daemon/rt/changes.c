#include "rt/changes.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define MASK_WORDS 64

typedef uint64_t comparison(const state_word *now, const uint64_t *previous, size_t count);

ALWAYS_INLINE void encode(struct change_encoder *encoder, const state_word *now, size_t count,
                          comparison *changes_in)
{
    uint64_t *restrict previous = encoder->previous, *restrict out = encoder->out;
    for (size_t first = 0; first < count; first += MASK_WORDS) {
        size_t left = count - first;
        uint64_t mask =
            changes_in(now + first, previous + first, left < MASK_WORDS ? left : MASK_WORDS);
        *out++ = mask;
        FOR_EACH_BIT (i, mask)
            previous[first + i] = *out++ = now[first + i];
    }
    *encoder = (struct change_encoder){previous + count, out};
}

ALWAYS_INLINE uint64_t compare_singly(const state_word *now, const uint64_t *previous, size_t count)
{
    uint64_t mask = 0;
#pragma GCC unroll 4
    for (size_t i = count; i-- > 0;)
        mask = 2 * mask + (now[i] != previous[i]);
    return mask;
}

static void encode_singly(struct change_encoder *encoder, const state_word *now, size_t count)
{
    encode(encoder, now, count, compare_singly);
}

#ifdef __x86_64__
#define AVX2 __attribute__((target("avx2")))

ALWAYS_INLINE AVX2 uint64_t equal_in_four(const state_word *now, const uint64_t *previous)
{
    return _mm256_movemask_pd((__m256d)_mm256_cmpeq_epi64(
        _mm256_loadu_si256((const void *)now), _mm256_loadu_si256((const void *)previous)));
}

/* The last four may overlap those before them. */
ALWAYS_INLINE AVX2 uint64_t compare_by_fours(const state_word *now, const uint64_t *previous,
                                             size_t count)
{
    if (count < 4)
        return compare_singly(now, previous, count);
    size_t last = count - 4;
    uint64_t equal = equal_in_four(now + last, previous + last) << last;
#pragma GCC unroll 16
    for (size_t i = 0; i < MASK_WORDS - 4; i += 4) {
        if (i >= last)
            break;
        equal |= equal_in_four(now + i, previous + i) << i;
    }
    return ~equal & UINT64_MAX >> (MASK_WORDS - count);
}

static AVX2 void encode_by_fours(struct change_encoder *encoder, const state_word *now,
                                 size_t count)
{
    encode(encoder, now, count, compare_by_fours);
}
#endif

change_encoding *change_encoding_for(enum vector_variant variant)
{
#ifdef __x86_64__
    if (variant >= VECTOR_AVX2)
        return encode_by_fours;
#endif
    (void)variant;
    return encode_singly;
}
