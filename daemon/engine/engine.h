/*
 * The engine: a pure function of configuration, state and one input frame. The daemon, simulate,
 * replay and the tests all run it. Everything but create and destroy is real-time safe.
 */
#pragma once

#include "engine/batches.h"
#include "engine/frame.h"
#include "engine/states.h"

enum actuator_mode {
    ACTUATOR_HOLDS,
    ACTUATOR_RUNS,
    ACTUATOR_FOLLOWS_STOP,
    ACTUATOR_RAMPS_DOWN,
};

struct actuator_state {
    struct actuator_motion next; /* what the next sample publishes */
    int64_t mode, ticks_to_sample, stop_ticks_left;
    double glide_rate_limit;
    int64_t glide_ticks, glide_ticks_left;
    /* Placed beyond a limit, it may only move inward: 1 above, -1 below, and how far out it may be.
     */
    double beyond, outer_limit;
};

struct supervisor_state {
    int64_t state, fault;
    double fault_detail;
    uint64_t heard; /* bit per source that has ever fed the watchdog */
    double calibrated_force;
    int64_t dropped_ticks_left; /* a dropped command stays visible to a slow poller */
    double age[SOURCE_COUNT];
};

/* What keeps an axis from starting although run is set. */
struct start_state {
    int64_t needs_edge;    /* run has not been seen low since the start or the fault */
    int64_t position_lost; /* what the last daemon held could not be used */
    int64_t resumes;       /* idle since a restart: like a waiting axis, it waits for its sources */
    int64_t reference_has_moved; /* it has been other than 0, so it is no unused register */
    double reference_wait;       /* seconds that starts have waited for a first reference */
};

/* Only 8-byte words. Recordings store each part by name (see snapshot.c), so add at a part's end.
 */
struct axis {
    union axis_signals signals; /* inputs as they were used, and outputs */
    struct supervisor_state supervisor;
    struct admittance_state admittance;
    struct actuator_state actuator;
    struct sensor_state sensor;
    struct oscillation_state oscillation;
    struct start_state start;
    int64_t tare_is_unconfirmed; /* the force's source has not spoken since the tare began */
    /* Of the last tick only. */
    uint64_t warnings;
    int64_t refusals[COMMAND_COUNT];
};

/* The large parts, kept apart so that axes lie close together in the cache. */
struct axis_history {
    struct canceller_state canceller;
    struct world_state world;
};

struct engine {
    const struct engine_config *config; /* not owned */
    bool offline; /* as in simulate: no watchdog, and an unknown start position is 0 */
    struct axis *axes;
    struct axis_history *histories;
    struct batches batches;
};

struct engine *engine_create(const struct engine_config *config, bool offline);
void engine_destroy(struct engine *engine);

void engine_step(struct engine *engine, const struct input_frame *frame);

/* The first axis whose actuator lies outside the new limits, or -1 if the retune can go ahead. */
int engine_retune_obstacle(const struct engine *engine, const struct engine_config *next);

/*
 * The axes that are moving outward beyond the new travel, and that the retune would stop dead.
 * Give them EVENT_BRAKE, and retune once there are none.
 */
uint64_t engine_retune_overruns(const struct engine *engine, const struct engine_config *next);

/* Between two ticks. `next` may differ only in what needs no restart. */
void engine_retune(struct engine *engine, const struct engine_config *next);

/* After the step that took this frame. */
bool engine_has_reset_to_reference(struct engine *engine, const struct input_frame *frame,
                                   int axis);

bool engine_is_stopping(const struct engine *engine);
/* No axis is running or stopping. */
bool engine_is_at_rest(const struct engine *engine);

static inline double engine_signal(const struct engine *engine, struct signal_ref signal)
{
    return engine->axes[signal.axis].signals.slot[signal.slot];
}
