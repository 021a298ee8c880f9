#pragma once

#include <stdbool.h>
#include <stdint.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))
/* Wide enough for a bit for each unit, or for each input of one. Narrower masks just take less. */
typedef unsigned __int128 wide_mask;
#define MASK_BITS 128
#define BIT(n) ((wide_mask)1 << (n))
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

/* For a hot function that the compiler would otherwise call. */
#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* Before a short, hot loop whose count is a constant once inlined; clang warns of any other. */
#ifdef __clang__
#define UNROLLED _Pragma("unroll")
#else
#define UNROLLED _Pragma("GCC unroll 16")
#endif

/* The mask must not be 0. */
static inline int lowest_bit(wide_mask bits)
{
    return (uint64_t)bits ? __builtin_ctzll((uint64_t)bits)
                          : 64 + __builtin_ctzll((uint64_t)(bits >> 64));
}

static inline int count_bits(wide_mask bits)
{
    return __builtin_popcountll((uint64_t)bits) + __builtin_popcountll((uint64_t)(bits >> 64));
}

/* A mask is walked a machine word at a time, which is several times faster. */
struct bit_walk {
    uint64_t left, high;
    int64_t base;
};

ALWAYS_INLINE struct bit_walk bit_walk_of(wide_mask bits)
{
    return (struct bit_walk){(uint64_t)bits, (uint64_t)(bits >> 64), 0};
}

ALWAYS_INLINE bool bit_walk_next(struct bit_walk *walk, int64_t *index)
{
    if (!walk->left) {
        if (!walk->high)
            return false;
        *walk = (struct bit_walk){walk->high, 0, 64};
    }
    *index = walk->base + __builtin_ctzll(walk->left);
    walk->left &= walk->left - 1;
    return true;
}

/* Runs its body with `index` at each set bit of `mask`, lowest first. */
/* NOLINTBEGIN(bugprone-macro-parentheses): index is a name being declared */
#define FOR_EACH_BIT(index, mask)                                                                  \
    for (int64_t index, index##_once = 1; index##_once; index##_once = 0)                          \
        for (struct bit_walk index##_walk = bit_walk_of((mask) + 0ULL);                            \
             bit_walk_next(&index##_walk, &index);)
/* NOLINTEND(bugprone-macro-parentheses) */

/* A mask of the lowest `count` bits, 0 to MASK_BITS. */
static inline wide_mask low_bits(int count)
{
    return count >= MASK_BITS ? ~(wide_mask)0 : BIT(count) - 1;
}
