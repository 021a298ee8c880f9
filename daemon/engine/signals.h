/*
 * A unit's signals are a run of doubles: its inputs, then its outputs. A signal's index there is
 * its slot. Each kind has a table that says what they are, and all kinds start both parts alike.
 */
#pragma once

#include "base/macros.h"
#include "schema/signal.h"

#define MAX_UNITS MASK_BITS
#define MAX_INPUTS MASK_BITS
#define MAX_SIGNALS 512 /* of one unit */
#define MAX_COMMANDS 16
#define MAX_BLOCKS 32
#define WORD_BITS 16 /* in the control word, and in the status word */

typedef wide_mask unit_mask, slot_mask; /* the second has inputs only */

struct unit_inputs {
    double run, heartbeat, reset, clear_fault, tare, preset;
};

struct unit_outputs {
    double state, fault, fault_detail, warnings;
    double valid, running, faulted, warning;
    double heartbeat, input_age, more_warnings, active_preset;
};

#define COMMON_SLOT(member) ((int)(offsetof(struct unit_inputs, member) / sizeof(double)))
#define COMMON_INPUT_COUNT ((int)(sizeof(struct unit_inputs) / sizeof(double)))
/* Counted from the first output. */
#define COMMON_OUTPUT(member) ((int)(offsetof(struct unit_outputs, member) / sizeof(double)))

/* Commands are numbered in the order of their slots, so a kind's own ones follow these. */
enum unit_command {
    COMMAND_RESET,
    COMMAND_CLEAR_FAULT,
    COMMAND_TARE,
};

/* A block is a part that a unit may lack, such as a model or a joint. All have block 0. */
struct signal_entry {
    double min, max; /* of a good input */
    uint64_t warning;
    unsigned flags;
    enum signal_kind kind;
    int block;
    int register_offset; /* in the unit's block of registers, if it is IN_MAP */
    const struct signal *row;
    char path[64]; /* below the unit, as in "admittance/outputPVA/position" */
};

/* The signals that are the bits of one word. */
struct word_bits {
    int count;
    struct word_bit {
        int slot, bit;
    } at[WORD_BITS];
};

/* Filled before main() starts, and constant from then on. */
struct signal_table {
    int input_count, count;
    int first_output_register; /* an offset in the unit's block */
    int command_count, command_slots[MAX_COMMANDS];
    int enable_slot; /* of the output that ENABLES, or 0 */
    struct word_bits control, status;
    struct signal_entry *at; /* by slot */
};

#define SIGNAL_TABLE_PRIORITY 101

/* Where a block's rows go. Their paths get the prefix, and their registers the shift. */
struct signal_rows {
    const struct signal *rows;
    int first_slot, block;
    const char *prefix;
    int register_shift;
};

/*
 * A table has its counts, its first output register and its room. These add the common signals,
 * then each block's, and last check the whole. A table that passes a limit ends the process.
 */
void signal_table_begin(struct signal_table *table);
void signal_table_add(struct signal_table *table, struct signal_rows rows);
void signal_table_end(struct signal_table *table);

/* The slot for a path below the unit, or -1. */
int signal_slot(const struct signal_table *table, const char *path);

static inline uint64_t warnings_in(const struct unit_outputs *out)
{
    return (uint64_t)out->warnings | (uint64_t)out->more_warnings << 32;
}

struct signal_ref {
    int unit, slot;
};
