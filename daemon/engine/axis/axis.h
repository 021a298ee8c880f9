/* An axis's state, and one axis during one tick. The tick's alone. */
#pragma once

#include "engine/axis/config.h"
#include "engine/inputs.h"
#include "model/admittance/admittance.h"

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
    /* Placed beyond a limit, it may only move inward: 1 above or -1 below, and how far out. */
    double beyond, outer_limit;
};

struct contact_state {
    int64_t is_in_use;                   /* something of contact.h has still to fade */
    double slow_positive, slow_negative; /* on their way to the inputs */
    int64_t is_pressing;
    double leftover_speed; /* m/s, from before forceTarget took over */
    int64_t leftover_ticks;
};

struct payload_state {
    double weight, goal; /* N, toward rising positions */
    int64_t ticks_left;
};

/* The large parts, kept apart so that axes lie close together in the cache. */
struct axis_history {
    struct canceller_state canceller;
    struct world_state world;
};

struct axis {
    struct axis_signals *signals;
    struct axis_history *history;
    /* Only 8-byte words from here on. Recordings store parts by name, so add at a part's end. */
    struct admittance_state admittance;
    struct actuator_state actuator;
    struct sensor_state sensor;
    struct oscillation_state oscillation;
    struct contact_state contact;
    struct payload_state payload;
    struct force_control_state force_control;
    struct stabilizer_state stabilizer;
};

struct axis_tick {
    struct unit_tick common;
    const struct axis_config *config;
    const struct axis_plan *plan;
    struct axis *axis;
    struct unit *unit;
    struct axis_signals *signals;
};

static inline struct axis_tick axis_tick_of(struct unit_tick common)
{
    const struct axis_config *config = (const struct axis_config *)common.config;
    return (struct axis_tick){common,        config,
                              &config->plan, common.unit->state,
                              common.unit,   (struct axis_signals *)common.unit->signals};
}

static inline struct axis_tick axis_tick(struct engine *engine, const struct input_frame *frame,
                                         int index)
{
    return axis_tick_of(unit_tick(engine, frame, index));
}

/* For a unit that is known to be an axis. */
static inline struct axis *engine_axis(const struct engine *engine, int unit)
{
    return engine->units[unit].state;
}
