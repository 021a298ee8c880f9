/* The axis: one degree of freedom, with an admittance model, an actuator model or both. */
#pragma once

#include "engine/axis/batches.h"

extern const struct unit_kind axis_kind;

/* What the axes of one engine share. */
struct axes {
    struct axis *at;
    struct axis_history *histories;
    struct batches batches;
};
