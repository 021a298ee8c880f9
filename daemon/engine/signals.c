#include "engine/signals.h"

#include <stdio.h>
#include <string.h>

#include "base/macros.h"
#include "schema/warning.h"

#define INPUT(name, kind, member) SIGNAL(name, kind, struct axis_inputs, member)
static const struct signal axis_input_rows[] = {
    {INPUT("run", FLAG, run), AT_BIT(0, 0, ZERO_WHEN_BAD | PERISHABLE),
     .help = "Lets the axis move; clearing it is a controlled stop"},
    {INPUT("heartbeat", U16, heartbeat), AT(1, WRAPS), RANGE(-0x1p64, 0x1p64),
     .help = "Any changing number; feeds the watchdog"},
    {INPUT("reset", COMMAND, reset), AT_BIT(0, 4, 0),
     .help = "Moves the setpoint to referencePVA/position, when idle, faulted or disabled"},
    {INPUT("clearFault", COMMAND, clear_fault), AT_BIT(0, 5, 0),
     .help = "Clears the fault, once its cause is gone"},
    {INPUT("tare", COMMAND, tare), AT_BIT(0, 6, 0),
     .help = "Holds the axis still, and makes the present force the zero"},
    {0},
};

#define OUTPUT(name, kind, member) SIGNAL(name, kind, struct axis_outputs, member)
static const struct signal axis_output_rows[] = {
    {OUTPUT("state", U16, state), AT(79, TELLS_STATUS),
     .help = "0 waiting, 1 running, 2 stopping, 3 faulted, 4 idle"},
    {OUTPUT("fault", U16, fault), AT(78, TELLS_STATUS), .help = "The latched fault's code, or 0"},
    {OUTPUT("faultDetail", NUMBER, fault_detail),
     .help = "The value, source or axis that caused the fault"},
    {OUTPUT("warnings", U32, warnings), AT(80, 0), .help = "One bit per clamp or rejected input"},
    {OUTPUT("valid", FLAG, valid), AT_BIT(50, 0, TELLS_STATUS),
     .help = "The setpoints may be used"},
    {OUTPUT("running", FLAG, running), AT_BIT(50, 1, TELLS_STATUS), .help = "The state is running"},
    {OUTPUT("faulted", FLAG, faulted), AT_BIT(50, 3, TELLS_STATUS), .help = "A fault is latched"},
    {OUTPUT("warning", FLAG, warning), AT_BIT(50, 5, 0), .help = "Some warning bit is set"},
    {OUTPUT("heartbeatEcho", U16, heartbeat), AT(51, WRAPS),
     .help = "The heartbeat that this tick used"},
    {OUTPUT("inputAge", NUMBER, input_age), .unit = "s",
     .help = "Time since the quietest source last fed the watchdog"},
    {0},
};

struct signal_entry signal_table[SIGNAL_COUNT];
struct word_bits word_bits;

static void add_word_bit(const struct signal *row, int slot)
{
    if (!(row->flags & IN_MAP) || (row->kind != SIGNAL_FLAG && row->kind != SIGNAL_COMMAND))
        return;
    *(slot < INPUT_COUNT ? &word_bits.control_slots : &word_bits.status_slots) |= BIT(slot);
    word_bits.of_slot[slot] = row->bit;
}

static void add_rows(const struct signal *rows, int first_slot, enum block block,
                     const char *prefix)
{
    for (const struct signal *row = rows; row->name; row++) {
        bool has_range = row->min < row->max;
        struct signal_entry *entry = &signal_table[first_slot + row->offset / sizeof(double)];
        *entry = (struct signal_entry){.min = has_range ? row->min : -LARGEST,
                                       .max = has_range ? row->max : LARGEST,
                                       .warning = row->warning ? row->warning : WARNING(BAD_SWITCH),
                                       .flags = row->flags,
                                       .kind = row->kind,
                                       .block = block,
                                       .row = row};
        snprintf(entry->path, sizeof entry->path, "%s%s", prefix, row->name);
        add_word_bit(row, (int)(entry - signal_table));
    }
}

__attribute__((constructor(SIGNAL_TABLE_PRIORITY))) static void fill_signal_table(void)
{
    add_rows(axis_input_rows, SLOT(in), BLOCK_AXIS, "");
    add_rows(admittance_input_rows, SLOT(in.admittance), BLOCK_ADMITTANCE, "admittance/");
    add_rows(actuator_input_rows, SLOT(in.actuator), BLOCK_ACTUATOR, "actuator/");
    add_rows(axis_output_rows, SLOT(out), BLOCK_AXIS, "");
    add_rows(admittance_output_rows, SLOT(out.admittance), BLOCK_ADMITTANCE, "admittance/");
    add_rows(actuator_output_rows, SLOT(out.actuator), BLOCK_ACTUATOR, "actuator/");
    add_rows(sensor_output_rows, SLOT(out.sensor), BLOCK_ADMITTANCE, "");
}

int signal_slot(const char *path)
{
    /* reset is the axis's command, but it is natural to look for it on the model. */
    if (strcmp(path, "admittance/reset") == 0)
        return SLOT(in.reset);
    for (int slot = 0; slot < SIGNAL_COUNT; slot++)
        if (strcmp(signal_table[slot].path, path) == 0)
            return slot;
    return -1;
}
