/* A simulated hand, grip, plane and load for an arm, read through a noisy, late, biased sensor. */
#pragma once

#include "model/arm/signals.h"
#include "model/arm/state.h"

#define ARM_WORLD_MAX_DELAY_TICKS 255

struct arm_world_model {
    int64_t repeat_ticks, delay_ticks;
    uint64_t seed;
    double noise[SCREW_PARTS];
    struct screw bias;
    struct vec3 plane_point, plane_normal;
    double stiffness, damping;
    double grip_stiffness[SCREW_PARTS], grip_damping[SCREW_PARTS];
    struct lookup script[SCRIPT_COUNT];
};

/* All zero is the start of the script. */
struct arm_world_state {
    int64_t ticks;
    struct screw past_loads[ARM_WORLD_MAX_DELAY_TICKS + 1];
    double last_script[SCRIPT_COUNT];
    int64_t grips;
    struct pose grip_origin; /* where the hand is at a goal of 0 */
};

void arm_world_prepare(struct arm_world_model *world, const struct arm_world_params *params,
                       double dt);

/*
 * One tick, just before arm_step with the same inputs and `has_reference`: the measuredWrench of a
 * machine that is built as the arm's parameters say. The plane acts on the setpoint, and the script
 * waits until the arm is placed. `script_inputs` has SCRIPT_COUNT values, for tables with an
 * `input`. Real-time safe.
 */
struct screw arm_world_step(const struct arm_world_model *world, struct arm_world_state *state,
                            const struct arm_model *model, const struct arm_state *arm,
                            const struct arm_inputs *inputs, bool has_reference,
                            const double *script_inputs);
