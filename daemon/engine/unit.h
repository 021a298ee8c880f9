/* What all units have, whatever their kind, and the state machine's moves. The tick's alone. */
#pragma once

#include "engine/frame.h"
#include "schema/warning.h"

struct supervisor_state {
    int64_t state, fault;
    double fault_detail;
    uint64_t heard;             /* bit per source that has fed the watchdog, and not left since */
    double calibrated_force;    /* what maxForce limits, in N */
    int64_t dropped_ticks_left; /* a dropped command stays visible to a slow poller */
    double age[SOURCE_COUNT];   /* seconds since each fed the watchdog */
};

/* What keeps a unit from starting although run is set. */
struct start_state {
    int64_t needs_edge;    /* run has not been seen low since the start or the fault */
    int64_t position_lost; /* what the last daemon held could not be used */
    int64_t resumes;       /* idle since a restart: like a waiting unit, it waits for its sources */
    int64_t reference_has_moved; /* it has been other than 0, so it is no unused register */
    double reference_wait;       /* seconds that starts have waited for a first reference */
    int64_t doubts_tare;         /* its sensor may have zeroed itself since the tare */
};

/* Numbers of presets. They differ while the unit brakes for the one that is wanted. */
struct preset_state {
    int64_t active, wanted;
};

struct unit {
    const struct unit_config *config; /* the running one, which may be a preset's */
    union {
        double *signals; /* in the engine's flat array: inputs as they were used, and outputs */
        struct unit_inputs *in;
    };
    struct unit_outputs *out;
    void *state; /* the kind's */

    /* Of the last tick only. */
    uint64_t warnings;
    uint8_t refusals[MAX_COMMANDS]; /* enum refusal */
    bool was_reset_to_reference;

    /* Only 8-byte words from here on. Recordings store parts by name, so add at a part's end. */
    struct start_state start;
    int64_t tare_is_unconfirmed; /* the force's source has not spoken since the tare began */
    struct preset_state preset;
    struct supervisor_state supervisor;
};

struct engine {
    const struct engine_config *config; /* in force: each unit's is that of its active preset */
    bool offline; /* as in simulate: no watchdog, and an unknown start position is 0 */
    double *signals;
    struct unit *units;
    void *shared[MAX_KINDS]; /* what each kind's `create` gave */
    void (*destroy[MAX_KINDS])(void *shared);
    const struct engine_config *loaded; /* not owned; with the units' own tunings */
    uint64_t tuning_changes;            /* counts retunes and changes of preset */
    struct engine_config with_presets;  /* what `config` points to while a preset is active */
};

/* One unit during one tick. */
struct unit_tick {
    struct engine *engine;
    const struct unit_config *config;
    struct unit *unit;
    const struct unit_frame *frame;
    int index;
};

static inline struct unit_tick unit_tick(struct engine *engine, const struct input_frame *frame,
                                         int index)
{
    struct unit *unit = &engine->units[index];
    return (struct unit_tick){engine, unit->config, unit, &frame->units[index], index};
}

static inline double engine_signal(const struct engine *engine, struct signal_ref signal)
{
    return engine->units[signal.unit].signals[signal.slot];
}

/* What a kind's `create` gave. */
void *engine_shared(const struct engine *engine, const struct unit_kind *kind);

static inline bool unit_is(const struct unit *unit, enum unit_state state)
{
    return unit->supervisor.state == state;
}

static inline bool unit_may_move(const struct unit *unit)
{
    return unit_is(unit, STATE_RUNNING) || unit_is(unit, STATE_STOPPING);
}

static inline bool unit_guards_run(const struct unit_config *config)
{
    return config->supervision.guarded_start && !unit_always_runs(config);
}

static inline bool unit_is_told_to_run(const struct unit *unit)
{
    return unit->in->run && !unit->start.needs_edge;
}

static inline bool unit_is_told(const struct unit_tick *tick, enum unit_command command)
{
    return tick->frame->commands & 1U << command;
}

/* For a retune or a preset that it is too fast for: it must come to rest, and stay so. */
static inline bool unit_must_brake(const struct unit_tick *tick)
{
    return (tick->frame->events & EVENT_BRAKE) ||
           tick->unit->preset.wanted != tick->unit->preset.active;
}

/* Whether a limit that is off at 0 has been passed. */
static inline bool exceeds(double value, double limit)
{
    return limit > 0 && (value > limit || value < -limit);
}

void unit_change_state(const struct unit_tick *tick, bool may_start);
/* Latches the fault unless one is latched already, and starts the stop. */
void unit_fault(const struct unit_tick *tick, enum fault fault, double detail);
void unit_refuse(const struct unit_tick *tick, enum unit_command command, enum refusal why);
