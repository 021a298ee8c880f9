/* What the engine's own files share. */
#pragma once

#include "base/macros.h"
#include "engine/engine.h"
#include "schema/warning.h"

/* One axis during one tick. */
struct axis_tick {
    struct engine *engine;
    const struct axis_config *config;
    const struct axis_plan *plan;
    struct axis *axis;
    const struct axis_frame *frame;
    int index;
};

static inline struct axis_tick axis_tick(struct engine *engine, const struct input_frame *frame,
                                         int index)
{
    const struct axis_config *config = &engine->config->axes[index];
    return (struct axis_tick){
        engine, config, &config->plan, &engine->axes[index], &frame->axes[index], index};
}

static inline bool axis_is(const struct axis *axis, enum axis_state state)
{
    return axis->supervisor.state == state;
}

static inline bool guards_run(const struct axis_config *config)
{
    return config->supervision.guarded_start && !axis_always_runs(&config->plan);
}

static inline bool is_told_to_run(const struct axis *axis)
{
    return axis->signals.in.run && !axis->start.needs_edge;
}

/* inputs.c */

/* The newest value of an input, unchecked. */
double input_peek(const struct axis_tick *tick, int slot);
/* Whether anyone has written it, or a signal feeds it. Offline, every input counts as given. */
bool input_is_given(const struct axis_tick *tick, int slot);
void inputs_take_slots(const struct axis_tick *tick, uint32_t slots, bool takes_held);

/* Checks the slots from `first` up to `end` and stores them in the axis's signals. */
ALWAYS_INLINE void inputs_take(const struct axis_tick *tick, int first, int end, bool takes_held)
{
    /* What is stored has been checked, and most inputs are as they were. */
    uint32_t slots = tick->plan->from_signals & low_bits(end) & ~low_bits(first);
    UNROLLED
    for (int slot = first; slot < end; slot++)
        if (bits_of(tick->frame->value[slot]) != bits_of(tick->axis->signals.slot[slot]))
            slots |= BIT(slot);
    if (slots)
        inputs_take_slots(tick, slots, takes_held);
}

/* Whether referencePVA/position says where the machine is. */
bool reference_is_known(const struct axis_tick *tick);

/* A PLC writes zeros to the registers that it does not use, and those say nothing of the machine.
 */
bool reference_is_in_use(const struct axis_tick *tick);
/* Whether the input's source has spoken lately enough for its value to be acted on. */
bool input_is_live(const struct axis_tick *tick, int slot);

/* start.c: when and where an axis starts */

/* For an axis that is not running: whether run has had its edge. */
void start_watch_run(const struct axis_tick *tick);
/* For a waiting or idle axis that is told to run. If not, a warning says why. */
bool start_is_ready(const struct axis_tick *tick, double elapsed);
/* Puts the axes that are about to run where their machines are. */
void start_place(struct engine *engine, const struct input_frame *frame, uint64_t starting);
/* With guardedStart, moves a setpoint at rest to a reference that can be trusted. */
void start_at_reference(const struct axis_tick *tick, const struct input_frame *frame);

/* supervisor.c: the states, across all axes */

void supervisor_begin_tick(struct engine *engine, const struct input_frame *frame);
void supervisor_end_tick(struct engine *engine, const struct input_frame *frame);
/* Latches the fault unless one is latched already, and starts the stop. */
void axis_fault(const struct axis_tick *tick, enum fault fault, double detail);
/* `command` is its enum frame_event. */
void axis_refuse(const struct axis_tick *tick, enum frame_event command, enum refusal why);

/* faults.c: their causes */

void sources_age(const struct axis_tick *tick, double elapsed);
/* The first source that is silent, or -1. */
int stale_source(const struct axis_tick *tick);
bool source_is_live(const struct axis_tick *tick, int source);
void check_timing(const struct axis_tick *tick, const struct input_frame *frame);
/* Before the step, so that the offending input moves nothing. */
void check_force_and_position(const struct axis_tick *tick);
bool fault_cause_remains(const struct axis_tick *tick);

/* sensing.c: the force's way from the sensor to the model, and the tare */

double sense_force(const struct axis_tick *tick);
/* The signal that drives one of the plan's tables, or 0. */
double table_input(const struct axis_tick *tick, int which);

/* compliance.c: the admittance setpoint */

void compliance_place(const struct axis_tick *tick, double position);
void compliance_step(struct engine *engine, const struct input_frame *frame);

/* actuation.c */

void actuator_state_place(struct actuator_state *state, const struct actuator_coefficients *limits,
                          struct actuator_motion motion);
void actuation_place(const struct axis_tick *tick, double position, double velocity);
/* Every started actuator that follows this axis's setpoint goes to it, at rest. */
void actuation_place_followers(const struct axis_tick *leader, const struct input_frame *frame);
void actuation_start(const struct axis_tick *tick, const struct input_frame *frame);
void actuation_stop(const struct axis_tick *tick);
void actuation_step(struct engine *engine, const struct input_frame *frame);
void actuation_retune(const struct axis_config *old, const struct axis_config *new,
                      struct actuator_state *state);
