/* One axis's configuration: what the user wrote, and the plan that is worked out from it. */
#pragma once

#include "engine/signals.h"
#include "model/oscillation.h"
#include "model/sensor.h"
#include "model/world.h"

#define MAX_DEVICES 16

/* Who writes inputs. Polled device n is source FIRST_DEVICE_SOURCE + n. */
enum source {
    SOURCE_MODBUS,
    SOURCE_SHM,
    SOURCE_NONE,
    FIRST_DEVICE_SOURCE,
    SOURCE_COUNT = FIRST_DEVICE_SOURCE + MAX_DEVICES,
};

enum watchdog_mode {
    WATCHDOG_HEARTBEAT,
    WATCHDOG_WRITE,
};

struct watchdog_params {
    double timeout;
    int mode;
};

struct supervision_params {
    double max_lateness, max_force, max_following_error; /* 0 is off */
    bool watches_oscillation;
    struct oscillation_params oscillation;
    bool tracks_reference, guarded_start;
    double max_step; /* NaN: what the axis can move in a few polls */
    char group[NAME_SIZE];
};

/* Where one input comes from. */
struct route {
    int source; /* SOURCE_NONE also when a signal feeds it */
    int value;  /* which of a device's values */
    struct signal_ref signal;
};

enum {
    LOAD_DRIVER = ADMITTANCE_TABLE_COUNT,
    HAND_DRIVER,
    DRIVER_COUNT,
};

struct axis_plan {
    int source;            /* the axis's own transport, or SOURCE_NONE */
    uint32_t sources;      /* bit per source that the watchdog ages */
    uint32_t from_signals; /* bit per input slot that is connected to a signal */
    uint32_t connected;    /* bit per input slot that has a connect entry */
    uint32_t driven;       /* bit per entry of `drivers` that is in use */
    int leader;            /* the axis whose admittance setpoint the actuator follows, or -1 */
    bool has_world;
    double device_patience; /* seconds, after which a device's values are stale, watchdog or not */
    uint32_t force_origin;  /* a hash of how the force's reading comes to its units */
    /* Bits of axes. */
    uint64_t needs;       /* it waits for these */
    uint64_t faults_with; /* it stops when one of these faults */
    uint64_t clears_with; /* its group or circle, itself included */

    int64_t stop_ticks, retune_ticks, sample_ticks;
    double sample_time;
    /* Equal for two tunings of a block exactly when a retune has nothing to do for it. */
    uint64_t admittance_hash, sensor_hash, canceller_hash;
    struct canceller_params canceller;
    struct actuator_coefficients actuator;
    struct route routes[INPUT_COUNT];
    struct signal_ref drivers[DRIVER_COUNT];
    struct sensor_model sensor;
    struct admittance_model admittance;
    struct world_model world;
};

/* What every tick reads comes last, with the head of the plan, so that it shares a memory page. */
struct axis_config {
    char name[NAME_SIZE];
    int source;
    double start_position, stop_time, retune_time;
    char connect[INPUT_COUNT][PATH_SIZE];
    struct sensor_params sensor;
    struct admittance_params admittance;
    struct world_params world;
    struct actuator_section actuator;
    struct watchdog_params watchdog;
    struct supervision_params supervision;
    struct axis_plan plan;
};

extern const struct param axis_rows[];

struct engine_config {
    double period;
    int axis_count;
    struct axis_config *axes;
};

bool axis_has_block(const struct axis_config *axis, enum block block);

static inline bool axis_has_signal(const struct axis_config *axis, int slot)
{
    return axis_has_block(axis, signal_table[slot].block);
}

/* Whether nothing writes run, so that it is always set. */
static inline bool axis_always_runs(const struct axis_plan *plan)
{
    return plan->source == SOURCE_NONE && !(plan->connected & 1U << SLOT(in.run));
}

/* Fills in the plan's models and tick counts from valid parameters; routing is done elsewhere. */
void axis_prepare(struct axis_config *axis, double period, double default_retune_time);
