#pragma once

#include "engine/unit.h"

/* A hash of every bit of a unit's signals and state, but for its large histories. */
uint64_t unit_fingerprint(const struct unit *unit);
