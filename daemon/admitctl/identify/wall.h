/* The model: force[k + lag] = gain * max(0, side * (position[k] - face)) + what a hand adds. */
#pragma once

#include "admitctl/identify/stretch.h"

#define LONGEST_DELAY 0.25 /* s */

struct wall {
    int side;    /* 1 if it fills the positions above its face, else -1 */
    double face; /* m */
    double gain; /* force for each m, with the sensor's sign */
    int lag;     /* samples */
};

/* In m; NAN where the position is. */
static inline double wall_depth(const struct wall *wall, double position)
{
    double beyond = wall->side * (position - wall->face);
    return beyond < 0 ? 0 : beyond;
}
