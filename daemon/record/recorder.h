/* The thread that drains the tick's trace into the flight recorder and the record socket. */
#pragma once

#include "config/config.h"
#include "rt/trace.h"

struct recorder;

/* Before the first tick, which runs `config`. Only the trace is borrowed. */
struct recorder *recorder_start(struct trace *trace, const struct config *config,
                                const char *runtime_dir, const char *state_dir,
                                struct error *error);

/* Before each attempt to retune. */
void recorder_expect(struct recorder *recorder, const struct config *next);

/* After the last tick. A disk that hangs holds it up for three seconds at most. */
void recorder_stop(struct recorder *recorder);
/* After the stop, once nobody can retune any more. */
void recorder_destroy(struct recorder *recorder);
