/* numeric.h for vectors. A macro here also takes a plain number, which stands for all lanes. */
#pragma once

#include "base/macros.h"
#include "model/numeric.h"

#define SPREAD(value) ((value) - (vector){0})
#define choose(lanes, yes, no) vector_choose(lanes, SPREAD(yes), SPREAD(no))
#define min_of(a, b) vector_lesser(SPREAD(a), SPREAD(b))
#define max_of(a, b) vector_greater(SPREAD(a), SPREAD(b))
#define clamped(value, low, high) min_of(max_of(value, low), high)

#define ALL_LANES (~(mask){0})
#define any(lanes) (lane_bits(lanes) != 0)
#define rarely_any(lanes) __builtin_expect(any(lanes), 0)
#define FOR_EACH_LANE(lane, lanes) FOR_EACH_BIT (lane, lane_bits(lanes))

struct span {
    vector min, max;
};

#define ENDLESS_SPAN ((struct span){SPREAD(-(double)INFINITY), SPREAD((double)INFINITY)})

VECTOR_FUNCTION vector within(vector value, struct span span)
{
    return clamped(value, span.min, span.max);
}

/* Zero in the other lanes. */
VECTOR_FUNCTION vector only(mask lanes, vector value)
{
    return (vector)(lanes & (mask)value);
}

VECTOR_FUNCTION vector abs_of(vector value)
{
    return (vector)((mask)value & INT64_MAX);
}

/* `size` must not be negative. */
VECTOR_FUNCTION vector with_sign_of(vector size, vector sign)
{
    return (vector)((mask)size | ((mask)sign & INT64_MIN));
}

VECTOR_FUNCTION vector flushed(vector value)
{
    return only(~(abs_of(value) < TINY), value);
}
