/* Seeded inputs for a unit of any kind, chosen by what its table says of each signal. No libm. */
#pragma once

#include "engine/engine.h"
#include "support/random.h"

/* Makes `frame` that of the next tick. With `reports`, a machine says where it is. */
void unit_inputs_advance(struct unit_frame *frame, const struct engine *engine, int index,
                         bool reports, struct random *random);
