/*
 * An arm: a wrench moves a virtual mass, spring and damper at the tool point, and the joints follow
 * as far as their limits, the walls and the singularities allow.
 *
 * Every call is real-time safe and bounded, and belongs to the thread that owns the state.
 */
#pragma once

#include "model/arm/signals.h"
#include "model/arm/state.h"

/*
 * Puts the setpoint at rest: at a position for each joint, or with no URDF at x, y, z, qx, qy, qz,
 * qw. False, with nothing changed, if a value is not finite or the quaternion has no length.
 */
bool arm_place(const struct arm_model *model, struct arm_state *state, const double *position);

/* Where the machine says that it is, and the setpoint, both in the form that arm_place takes. */
const double *arm_reference(const struct arm_model *model, const struct arm_inputs *inputs);
const double *arm_setpoint(const struct arm_model *model, const struct arm_state *state);

static inline int arm_position_count(const struct arm_model *model)
{
    return model->chain.count ? model->chain.count : 7;
}

/*
 * One tick. Inputs must be finite, and a factor of 0 counts as 1. Writes every output but those of
 * joints that the arm lacks, and returns the bits of schema/warning.h for the limits that acted.
 */
uint64_t arm_step(const struct arm_model *model, struct arm_state *state,
                  const struct arm_inputs *inputs, const struct arm_conditions *conditions,
                  struct arm_outputs *outputs);

/*
 * Begins a straight ramp to exactly zero velocity: `ticks` long, or what the limits need. It goes
 * on whether the arm is running or not. Calling it again never makes a stop longer. A force
 * target's advance ends first, as fast as the limits allow.
 */
void arm_stop(const struct arm_model *model, struct arm_state *state, int64_t ticks);

static inline bool arm_is_stopping(const struct arm_state *state)
{
    return state->stop.ticks_left > 0;
}

/* A force target is searching or pressing, or has left the tool on its surface. */
static inline bool arm_is_pressing(const struct arm_state *state)
{
    return state->pressing.active;
}

/* After a step: a search has passed maxSearch or ended at a wall, and how far it has gone. */
bool arm_finds_nothing(const struct arm_model *model, const struct arm_state *state,
                       double *searched);

/*
 * Stops over `stop_ticks`, then averages the usable readings of tareTime while the arm stands. With
 * none, the old zero stays. The result is state->sensing.tare, which may be stored and put back.
 */
void arm_tare(const struct arm_model *model, struct arm_state *state, int64_t stop_ticks);

/*
 * Call between the last tick of the old tuning and the first of the new one, which has the same
 * chain. Values glide over `ticks`. If the locks change, or the arm could not brake in time for its
 * new limits, it first comes to a stop by itself, and then yields again.
 */
void arm_retune(const struct arm_model *old, const struct arm_model *new, struct arm_state *state,
                int64_t ticks);
