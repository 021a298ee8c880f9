#include "engine/arm/signals.h"

#include <stdio.h>

#define SLOTS_IN(type) ((int)(sizeof(type) / sizeof(double)))

static struct signal_entry entries[ARM_SIGNAL_COUNT];

struct signal_table arm_signal_table = {.input_count = ARM_INPUT_COUNT,
                                        .count = ARM_SIGNAL_COUNT,
                                        .first_output_register = ARM_FIRST_OUTPUT_REGISTER,
                                        .at = entries};

/* Each of a joint's signals is a float32, in two registers. */
static void add_joints(const struct signal *rows, int first_slot, int slots)
{
    for (int joint = 0; joint < MAX_JOINTS; joint++) {
        char prefix[24];
        snprintf(prefix, sizeof prefix, "joint%d/", joint + 1);
        signal_table_add(&arm_signal_table, (struct signal_rows){rows, first_slot + joint * slots,
                                                                 FIRST_JOINT_BLOCK + joint, prefix,
                                                                 2 * joint * slots});
    }
}

__attribute__((constructor(SIGNAL_TABLE_PRIORITY))) static void fill_table(void)
{
    static const struct signal_rows blocks[] = {
        {arm_input_rows, ARM_SLOT(in), 0, "", 0},
        {arm_output_rows, ARM_SLOT(out), 0, "", 0},
        {arm_pose_input_rows, ARM_SLOT(in), BLOCK_POSE, "", 0},
        {arm_pose_output_rows, ARM_SLOT(out), BLOCK_POSE, "", 0},
    };
    signal_table_begin(&arm_signal_table);
    for (int i = 0; i < COUNT_OF(blocks); i++)
        signal_table_add(&arm_signal_table, blocks[i]);
    add_joints(arm_joint_input_rows, ARM_SLOT(in.joints), SLOTS_IN(struct arm_joint_inputs));
    add_joints(arm_joint_output_rows, ARM_SLOT(out.joints), SLOTS_IN(struct arm_joint_outputs));
    signal_table_end(&arm_signal_table);
}
