/* What takes the place of limits.h under a jerk limit: "Jerk limit" of docs/contact.md. */
#pragma once

#include "model/admittance/scalar/limits.h"
#include "model/admittance/scalar/terms.h"

/* `by_force` says that the wish comes from the equation, and is not a commanded velocity. */
void smooth_advance(const struct equation *equation, struct range speeds, const struct wish *wish,
                    bool by_force);

/* One tick of a stop, which lasts past its ticks until the setpoint is at rest. */
void smooth_ramp_down(const struct equation *equation, struct range speeds);
