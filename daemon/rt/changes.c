#include "rt/changes.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define MASK_WORDS 64

typedef uint64_t comparison(const state_word *now, const uint64_t *previous, size_t count);

struct word_run *word_runs_add(struct word_run *runs, const void *words, size_t count)
{
    for (size_t first = 0; first < count; first += MASK_WORDS)
        *runs++ = (struct word_run){(const state_word *)words + first,
                                    count - first < MASK_WORDS ? count - first : MASK_WORDS};
    return runs;
}

ALWAYS_INLINE uint64_t *encode(const struct word_run *run, const struct word_run *end,
                               uint64_t *restrict previous, uint64_t *restrict out,
                               comparison *changes_in)
{
    for (; run < end; run++) {
        struct word_run now = *run;
        uint64_t mask = *out++ = changes_in(now.words, previous, now.count);
        for (; mask; mask &= mask - 1) {
            unsigned i = __builtin_ctzll(mask);
            previous[i] = *out++ = now.words[i];
        }
        previous += now.count;
    }
    return out;
}

ALWAYS_INLINE uint64_t compare_singly(const state_word *now, const uint64_t *previous, size_t count)
{
    uint64_t mask = 0;
#pragma GCC unroll 4
    for (size_t i = count; i-- > 0;)
        mask = 2 * mask + (now[i] != previous[i]);
    return mask;
}

static uint64_t *encode_singly(const struct word_run *runs, const struct word_run *end,
                               uint64_t *previous, uint64_t *out)
{
    return encode(runs, end, previous, out, compare_singly);
}

#ifdef __x86_64__
#define AVX2 __attribute__((target("avx2,bmi,bmi2")))

ALWAYS_INLINE AVX2 __m256 equal_in_four(const state_word *now, const uint64_t *previous)
{
    return (__m256)_mm256_cmpeq_epi64(_mm256_loadu_si256((const void *)now),
                                      _mm256_loadu_si256((const void *)previous));
}

/* One half of each result is enough, so eight fit a vector. */
ALWAYS_INLINE AVX2 uint64_t equal_in_eight(const state_word *now, const uint64_t *previous)
{
    __m256 halves =
        _mm256_shuffle_ps(equal_in_four(now, previous), equal_in_four(now + 4, previous + 4),
                          _MM_SHUFFLE(2, 0, 2, 0));
    return (unsigned)_mm256_movemask_ps(
        (__m256)_mm256_permute4x64_pd((__m256d)halves, _MM_SHUFFLE(3, 1, 2, 0)));
}

/* The last eight may overlap those before them. */
ALWAYS_INLINE AVX2 uint64_t compare_by_eights(const state_word *now, const uint64_t *previous,
                                              size_t count)
{
    if (count < 8)
        return compare_singly(now, previous, count);
    size_t last = count - 8;
    uint64_t equal = equal_in_eight(now + last, previous + last) << last;
#pragma GCC unroll 8
    for (size_t i = 0; i < MASK_WORDS - 8; i += 8) {
        if (i >= last)
            break;
        equal |= equal_in_eight(now + i, previous + i) << i;
    }
    return _bzhi_u64(~equal, count);
}

static AVX2 uint64_t *encode_by_eights(const struct word_run *runs, const struct word_run *end,
                                       uint64_t *previous, uint64_t *out)
{
    return encode(runs, end, previous, out, compare_by_eights);
}
#endif

change_encoding *change_encoding_for(enum vector_variant variant)
{
#ifdef __x86_64__
    if (variant >= VECTOR_AVX2 && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2"))
        return encode_by_eights;
#endif
    (void)variant;
    return encode_singly;
}
