/* An arm's signals. */
#pragma once

#include "engine/signals.h"
#include "model/arm/signals.h"

#define MAX_ARMS 8

struct arm_signals {
    struct unit_inputs unit;
    struct arm_inputs in;
    struct unit_outputs status;
    struct arm_outputs out;
};

#define ARM_SLOT(member) ((int)(offsetof(struct arm_signals, member) / sizeof(double)))

enum {
    ARM_INPUT_COUNT = ARM_SLOT(status),
    ARM_SIGNAL_COUNT = sizeof(struct arm_signals) / sizeof(double),
};

enum arm_block {
    BLOCK_POSE = 1, /* of a robot that takes a pose */
    FIRST_JOINT_BLOCK,
};

extern struct signal_table arm_signal_table;
