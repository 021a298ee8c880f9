/* All the signals of one axis, as one array of doubles. A signal's index there is its slot. */
#pragma once

#include "model/actuator/params.h"
#include "model/sensor.h"

#define MAX_AXES 64

struct axis_inputs {
    double run, heartbeat, reset, clear_fault, tare;
    struct admittance_inputs admittance;
    struct actuator_inputs actuator;
};

struct axis_outputs {
    double state, fault, fault_detail, warnings;
    double valid, running, faulted, warning;
    double heartbeat, input_age;
    struct admittance_outputs admittance;
    struct pva actuator;
    struct sensor_outputs sensor;
};

enum {
    INPUT_COUNT = sizeof(struct axis_inputs) / sizeof(double),
    SIGNAL_COUNT = INPUT_COUNT + sizeof(struct axis_outputs) / sizeof(double),
};

union axis_signals {
    struct {
        struct axis_inputs in;
        struct axis_outputs out;
    };
    double slot[SIGNAL_COUNT];
};

/* As in SLOT(in.run) or SLOT(out.admittance.setpoint.position). */
#define SLOT(member) ((int)(offsetof(union axis_signals, member) / sizeof(double)))

enum block {
    BLOCK_AXIS,
    BLOCK_ADMITTANCE,
    BLOCK_ACTUATOR,
};

struct signal_entry {
    double min, max; /* of a good input */
    uint32_t warning;
    unsigned flags;
    enum signal_kind kind;
    enum block block;
    const struct signal *row;
    char path[64]; /* below the axis, as in "admittance/outputPVA/position" */
};

/* By slot; inputs come first. Filled from the blocks' rows before main() starts. */
extern struct signal_entry signal_table[SIGNAL_COUNT];
#define SIGNAL_TABLE_PRIORITY 101

/* The signals that are bits of the control and the status word; filled with the table. */
extern struct word_bits {
    uint64_t control_slots, status_slots;
    uint8_t of_slot[SIGNAL_COUNT];
} word_bits;

/* The slot for a path below the axis, or -1. */
int signal_slot(const char *path);

struct signal_ref {
    int axis, slot;
};
