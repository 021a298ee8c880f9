/*
 * This folder is ../scalar for vectors of any width, one axis in each lane; read that one first.
 * The file of an instruction set defines LANES and TARGET, includes this one, defines the
 * following, and then includes step.h:
 *
 *   vector_lesser, vector_greater, vector_sqrt      as for a double
 *   vector_choose(lanes, yes, no)
 *   lane_bits(lanes)                                bit n is set if lane n is
 *   gather_pair(pair, from, word)                   two words of each lane's array, as two vectors
 *   scatter_pair(pair, to, word)                    and back
 *
 * A branch on any() may only skip work whose result no lane would keep: that is what makes a lane
 * independent of its neighbours.
 */
#pragma once

#include <stdint.h>

typedef double vector __attribute__((vector_size(LANES * sizeof(double))));

/* What a comparison gives: every bit set in the lanes where it holds. Also for whole numbers. */
typedef int64_t mask __attribute__((vector_size(sizeof(vector))));

#define VECTOR_FUNCTION static inline __attribute__((always_inline)) TARGET
/* For what most ticks do not need, so that the usual path stays short. */
#define RARE_FUNCTION static __attribute__((noinline)) TARGET
