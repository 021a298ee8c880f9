/* What the scalar actuator and the batch both do to a position, before and after a sample. */
#pragma once

#include "model/numeric.h"

/*
 * It also makes a zero positive. As the sign of a zero never reaches a value that is not zero, the
 * kernels need not keep it.
 */
static inline double actuator_in_travel(double position, double min, double max)
{
    return clamp(flush_tiny(position), min, max);
}
