/*
 * The admittance model's parameters and signals, and the form of them that the tick uses. Each
 * one's unit is in its row in params.c.
 */
#pragma once

#include "model/canceller/canceller.h"
#include "model/lookup.h"
#include "model/lowpass.h"
#include "schema/signal.h"

#define MASS_FLOOR 1e-5
#define POSITION_COEFFICIENT_FLOOR 1.0
#define VELOCITY_COEFFICIENT_FLOOR 0.01
/* Stands for an infinite force or velocity limit, so that limits can be added and blended. */
#define NO_LIMIT 1e30

enum admittance_table {
    MASS_TABLE,
    DAMPING_TABLE,
    STIFFNESS_TABLE,
    POSITION_COEFFICIENT_TABLE,
    VELOCITY_COEFFICIENT_TABLE,
    PUSH_BACK_TABLE,
    TAPER_TABLE,
    ADMITTANCE_TABLE_COUNT,
};

enum admittance_filter {
    MASS_TABLE_FILTER,
    DAMPING_TABLE_FILTER,
    STIFFNESS_TABLE_FILTER,
    MASS_FILTER,
    ACCELERATION_FILTER,
    ADMITTANCE_FILTER_COUNT,
};

enum dead_zone_mode {
    DEAD_ZONE_GATE,
    DEAD_ZONE_SUBTRACT,
};

struct range {
    double min, max;
};

/* Each bound is NaN until it is written. */
struct integrator_params {
    struct range input, output;
};

struct torque_limiter_params {
    bool enable;
    struct range range;
};

struct admittance_params {
    bool present;
    bool enable, use_negative_coefficients;
    double dead_zone;
    int dead_zone_mode;
    double feed_forward_gain, mass_correction, spring_limit, damper_limit;
    struct canceller_params canceller;
    struct table_params tables[ADMITTANCE_TABLE_COUNT];
    struct lowpass_params filters[ADMITTANCE_FILTER_COUNT];
    struct integrator_params velocity_integrator, position_integrator;
    struct torque_limiter_params torque_limiter;
    double max_jerk;
};

struct pva {
    double position, velocity, acceleration;
};

struct admittance_inputs {
    double measured_torque, feed_forward_torque, virtual_mass;
    struct pva input, reference;
    double mass_factor, damping_factor;
    double connect_spring, disable_dynamics, disable;
};

struct admittance_outputs {
    struct pva setpoint;
    double output_torque, spring_force, damper_force, mass;
    double acceleration_torque, noise_correction, spring_reference, enabled;
    double spring_connected, damping, stiffness, sensed_force;
};

extern const struct param admittance_rows[];
extern const struct signal admittance_input_rows[], admittance_output_rows[];

/* Only doubles. After a retune each glides to its new value. */
struct admittance_gains {
    double force_sign, dead_zone, feed_forward_gain, mass_correction;
    double spring_limit, damper_limit;
    struct range velocity;
};

/*
 * Part of a configuration, and so never changed once the tick has it. Everything before `enable` is
 * a double, which the step spreads over its lanes.
 */
struct admittance_model {
    double dt; /* s */
    struct admittance_gains gains;
    struct range position, acceleration, torque; /* m, m/s², N; infinite for no limit */
    double filter_shares[ADMITTANCE_FILTER_COUNT];
    bool enable, subtracts_dead_zone;
    double max_jerk; /* m/s³; 0 is no limit */
    struct lookup tables[ADMITTANCE_TABLE_COUNT];
};

/* For the thread that loads a configuration. The parameters must be valid; `dt` is in s. */
void admittance_prepare(struct admittance_model *model, const struct admittance_params *params,
                        double dt);

/* The YAML key of a table, as a static string. */
const char *admittance_table_key(enum admittance_table table);
