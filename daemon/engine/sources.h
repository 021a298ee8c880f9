/* The watchdog: how long ago each of a unit's sources has spoken. The tick's alone. */
#pragma once

#include "engine/unit.h"

/* Once a tick. `elapsed` is in seconds. */
void sources_age(const struct unit_tick *tick, double elapsed);
/* The first source that the watchdog finds silent, or -1. */
int stale_source(const struct unit_tick *tick);
/* Whether it has spoken lately enough for its values to be acted on. */
bool source_is_live(const struct unit_tick *tick, int source);
