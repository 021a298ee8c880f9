/* One arm's configuration: what the user wrote, and the plan that is worked out from it. */
#pragma once

#include "engine/arm/signals.h"
#include "engine/unit_config.h"
#include "model/arm/world.h"
#include "model/oscillation.h"

/* The tables that another signal can drive: the translation's, the rotation's, then the world's. */
enum {
    FIRST_SCRIPT_TABLE = SCREW_PARTS * ARM_TABLE_COUNT,
    ARM_DRIVEN_TABLE_COUNT = FIRST_SCRIPT_TABLE + SCRIPT_COUNT,
};

#define ARM_HOME_WORLD 1

struct arm_plan {
    uint32_t driven; /* bit per entry of `table_inputs` that is in use */
    struct signal_ref table_inputs[ARM_DRIVEN_TABLE_COUNT];
    uint64_t hash;        /* equal for two tunings exactly when a retune has nothing to do */
    uint32_t tare_origin; /* a hash of all that a tare is true for */
    struct arm_model model;
    struct arm_world_model world;
};

struct arm_config {
    struct unit_config unit;
    double max_torque, max_following_angle; /* N m and rad; 0 is off */
    bool watches_oscillation;
    struct oscillation_params oscillation;
    double oscillation_rotation_speed; /* rad/s */
    struct arm_plan plan;
    struct arm_params params;
    char connect[ARM_INPUT_COUNT][PATH_SIZE];
    char wrench_source[NAME_SIZE], joints_source[NAME_SIZE]; /* also under `connect` */
};

extern struct param arm_unit_rows[];

/* NULL for a unit of another kind. */
static inline const struct arm_config *arm_config_of(const struct unit_config *unit)
{
    return unit_table(unit) == &arm_signal_table ? (const struct arm_config *)unit : NULL;
}

/* Fills in the plan from parameters that have passed arm_check; routing is done elsewhere. */
void arm_config_prepare(struct arm_config *arm, double period, double default_retune_time);
