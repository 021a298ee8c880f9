/* One axis's configuration: what the user wrote, and the plan that is worked out from it. */
#pragma once

#include "engine/axis/signals.h"
#include "engine/unit_config.h"
#include "model/oscillation.h"
#include "model/world.h"

/* The tables that another signal can drive: the admittance model's, and then these. */
enum {
    LOAD_TABLE = ADMITTANCE_TABLE_COUNT,
    HAND_TABLE,
    AXIS_TABLE_COUNT,
};

enum axis_home {
    HOME_CANCELLER = 1,
    HOME_WORLD,
};

struct axis_plan {
    uint32_t driven; /* bit per entry of `table_inputs` that is in use */
    int leader;      /* the unit whose admittance setpoint the actuator follows, or -1 */
    bool has_world;
    int64_t sample_ticks;
    double sample_time; /* seconds */
    /* Equal for two tunings of a block exactly when a retune has nothing to do for it. */
    uint64_t admittance_hash, sensor_hash, canceller_hash;
    struct canceller_params canceller;
    struct actuator_coefficients actuator;
    struct signal_ref table_inputs[AXIS_TABLE_COUNT];
    struct sensor_model sensor;
    struct admittance_model admittance;
    struct world_model world;
};

/* What every tick reads comes first, with the head of the plan, so that it shares a memory page. */
struct axis_config {
    struct unit_config unit;
    bool watches_oscillation, tracks_reference;
    struct oscillation_params oscillation;
    struct actuator_section actuator;
    struct axis_plan plan;
    double start_position; /* NaN if there is none */
    char connect[AXIS_INPUT_COUNT][PATH_SIZE];
    struct sensor_params sensor;
    struct admittance_params admittance;
    struct world_params world;
};

extern const struct param axis_rows[];

/* NULL for a unit of another kind. */
static inline const struct axis_config *axis_config_of(const struct unit_config *unit)
{
    return unit_table(unit) == &axis_signal_table ? (const struct axis_config *)unit : NULL;
}

/* For a unit that is known to be an axis. */
static inline const struct axis_config *axis_at(const struct engine_config *config, int unit)
{
    return (const struct axis_config *)config->units[unit];
}

static inline bool axis_admits(const struct axis_config *axis)
{
    return axis->unit.plan.blocks & BIT(BLOCK_ADMITTANCE);
}

/* Fills in the plan's models and tick counts from valid parameters; routing is done elsewhere. */
void axis_prepare(struct axis_config *axis, double period, double default_retune_time);
