/* The states of all units, before and after their kinds have stepped them. The tick's alone. */
#pragma once

#include "engine/unit.h"

void supervisor_begin_tick(struct engine *engine, const struct input_frame *frame);
void supervisor_end_tick(struct engine *engine, const struct input_frame *frame);
