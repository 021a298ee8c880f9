/* Whether a halt keeps every limit on its whole way. Private to this folder. */
#pragma once

#include "model/arm/halt.h"

/* A joint at its end may seem to move on this fast, by rounding. In m/s or rad/s. */
#define HALT_CREEP 1e-9

enum halt_verdict {
    HALT_HOLDS,
    HALT_TOO_HARD, /* a longer one may hold */
    HALT_TOO_FAR,  /* a shorter one may */
};

/*
 * Call before the move that leads to `start`. Where the arm is past a speed limit, a wall or a
 * joint's end already, the halt must only make that no worse.
 */
enum halt_verdict halt_check(const struct arm_work *work, const struct arm_agility *agility,
                             const struct halt_start *start, const struct arm_halt *halt);
