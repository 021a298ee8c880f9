/* When a unit may start. Where, is its kind's business. The tick's alone. */
#pragma once

#include "engine/inputs.h"

/* For a unit that is not running: whether run has had its edge. */
void start_watch_run(const struct unit_tick *tick);
/* For a waiting or idle unit that is told to run. A wait that may last has a warning. */
bool start_is_ready(const struct unit_tick *tick, double elapsed);
/* Whether a setpoint at rest must move to the reference before it runs again. */
bool start_takes_reference(const struct unit_tick *tick);
