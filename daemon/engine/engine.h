/*
 * The engine: a pure function of configuration, state and one input frame. The daemon, simulate,
 * replay and the tests all run it. One thread owns it. All but create and destroy is real-time
 * safe.
 */
#pragma once

#include "engine/unit.h"

/* It borrows the configuration, until a retune has replaced it. */
struct engine *engine_create(const struct engine_config *config, bool offline);
void engine_destroy(struct engine *engine);

void engine_step(struct engine *engine, const struct input_frame *frame);

/* Stands for the first unit that refuses the new tuning now; -1 if the retune can go ahead. */
int engine_retune_obstacle(const struct engine *engine, const struct engine_config *next);
/* From any thread. */
void engine_explain_obstacle(const struct engine_config *next, int obstacle, struct error *error);

/* The units that could not brake for the new tuning. Give them EVENT_BRAKE until there are none. */
unit_mask engine_retune_overruns(const struct engine *engine, const struct engine_config *next);

/*
 * Between two ticks. `next` may differ only in what needs no restart. Each unit keeps its preset's
 * number, or takes its own tuning if there is no such preset any more.
 */
void engine_retune(struct engine *engine, const struct engine_config *next);
/* The same, but in full force at once. For what-if replays only: it may step. */
void engine_adopt_tuning(struct engine *engine, const struct engine_config *next);

bool engine_is_stopping(const struct engine *engine);
/* No unit is running or stopping. */
bool engine_is_at_rest(const struct engine *engine);
