/* A signal's unit of measure where the configuration is known. */
#pragma once

#include "engine/unit_config.h"

/* NULL if it has none. It is the declared one, but for an arm's that slide or take a pose. */
const char *signal_unit(const struct unit_config *unit, int slot);
