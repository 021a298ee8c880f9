/* One axis's configuration: what the user wrote, and the plan that is worked out from it. */
#pragma once

#include "engine/axis/signals.h"
#include "engine/unit_config.h"
#include "model/force_control.h"
#include "model/oscillation.h"
#include "model/stabilizer.h"
#include "model/world.h"

/* The tables that another signal can drive: the admittance model's, and then these. */
enum {
    LOAD_TABLE = ADMITTANCE_TABLE_COUNT,
    FIRST_WORLD_TABLE,
    AXIS_TABLE_COUNT = FIRST_WORLD_TABLE + WORLD_SCRIPT_COUNT,
};

enum axis_home {
    HOME_CANCELLER = 1,
    HOME_WORLD,
};

struct axis_plan {
    uint32_t driven; /* bit per entry of `table_inputs` that is in use */
    int leader;      /* the unit whose admittance setpoint the actuator follows, or -1 */
    bool has_world;
    bool always_in_contact_step; /* and not only while a client writes one of its inputs */
    int64_t sample_ticks;
    double sample_time; /* seconds */
    /* Equal for two tunings of a block exactly when a retune has nothing to do for it. */
    uint64_t admittance_hash, sensor_hash, canceller_hash;
    struct canceller_params canceller;
    struct actuator_coefficients actuator;
    struct signal_ref table_inputs[AXIS_TABLE_COUNT];
    struct sensor_model sensor;
    struct admittance_model admittance;
    struct force_control_model force_control;
    struct stabilizer_model stabilizer;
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
    double gravity;
    struct force_control_params force_control;
    struct stabilizer_params stabilizer;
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

/* The rest of the plan, once the inputs are routed. `follows_itself` is about its actuator. */
void axis_prepare_contact(struct axis_config *axis, bool follows_itself);
