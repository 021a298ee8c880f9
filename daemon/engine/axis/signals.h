/* An axis's signals. */
#pragma once

#include "engine/signals.h"
#include "model/actuator/params.h"
#include "model/sensor.h"

#define MAX_AXES 64

struct contact_inputs {
    double force_target, payload_mass, slow_positive, slow_negative;
};

struct contact_outputs {
    double in_contact, added_damping;
};

extern const struct signal contact_input_rows[], contact_output_rows[];

struct axis_inputs {
    struct unit_inputs unit;
    struct admittance_inputs admittance;
    struct actuator_inputs actuator;
    struct contact_inputs contact;
};

struct axis_outputs {
    struct unit_outputs unit;
    struct admittance_outputs admittance;
    struct pva actuator;
    struct sensor_outputs sensor;
    struct contact_outputs contact;
};

struct axis_signals {
    struct axis_inputs in;
    struct axis_outputs out;
};

enum {
    AXIS_INPUT_COUNT = sizeof(struct axis_inputs) / sizeof(double),
    AXIS_SIGNAL_COUNT = sizeof(struct axis_signals) / sizeof(double),
};
_Static_assert(AXIS_INPUT_COUNT <= 64,
               "shared memory of version 1 has one word for an axis's given");

/* As in SLOT(in.actuator.demand) or SLOT(out.admittance.setpoint.position). */
#define SLOT(member) ((int)(offsetof(struct axis_signals, member) / sizeof(double)))
#define CONTACT_INPUTS_END (SLOT(in.contact.slow_negative) + 1)

enum axis_block {
    BLOCK_ADMITTANCE = 1,
    BLOCK_ACTUATOR,
};

extern struct signal_table axis_signal_table;
