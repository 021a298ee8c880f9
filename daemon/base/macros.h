#pragma once

#include <stdint.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define BIT(n) (UINT64_C(1) << (n))
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

/* For a hot function that the compiler would otherwise call. */
#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* Before a short, hot loop whose count is a constant once inlined; clang warns of any other. */
#ifdef __clang__
#define UNROLLED _Pragma("unroll")
#else
#define UNROLLED _Pragma("GCC unroll 16")
#endif

/* Runs its body with `index` at each set bit of `mask`, lowest first. */
/* NOLINTBEGIN(bugprone-macro-parentheses): index is a name being declared */
#define FOR_EACH_BIT(index, mask)                                                                  \
    for (int64_t index##_left = (int64_t)(mask), index;                                            \
         index##_left && ((index = __builtin_ctzll(index##_left)), 1);                             \
         index##_left = (int64_t)((uint64_t)index##_left & ((uint64_t)index##_left - 1)))
/* NOLINTEND(bugprone-macro-parentheses) */

/* A mask of the lowest `count` bits, 0 to 64. */
static inline uint64_t low_bits(int count)
{
    return count >= 64 ? UINT64_MAX : BIT(count) - 1;
}
