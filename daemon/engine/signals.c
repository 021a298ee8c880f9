#include "engine/signals.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "schema/param.h"
#include "schema/warning.h"

#define INPUT(name, kind, member) SIGNAL(name, kind, struct unit_inputs, member)
static const struct signal unit_input_rows[] = {
    {INPUT("run", FLAG, run), AT_BIT(0, 0, ZERO_WHEN_BAD | PERISHABLE),
     .help = "Lets the unit move; clearing it is a controlled stop"},
    {INPUT("heartbeat", U16, heartbeat), AT(1, WRAPS), RANGE(-0x1p64, 0x1p64),
     .help = "Any changing number; feeds the watchdog"},
    {INPUT("reset", COMMAND, reset), AT_BIT(0, 4, 0),
     .help = "Moves the setpoint to referencePVA/position, when idle, faulted or disabled"},
    {INPUT("clearFault", COMMAND, clear_fault), AT_BIT(0, 5, 0),
     .help = "Clears the fault, once its cause is gone"},
    {INPUT("tare", COMMAND, tare), AT_BIT(0, 6, 0),
     .help = "Holds the unit still, and makes the present force the zero"},
    {INPUT("preset", U16, preset), AT(48, 0), RANGE(0, UINT16_MAX), .warning = WARNING(BAD_PRESET),
     .help = "The tuning to glide to: 0 is the unit's own, and 1 its first preset"},
    {0},
};

/* Their register offsets count from the first output's. */
#define OUTPUT(name, kind, member) SIGNAL(name, kind, struct unit_outputs, member)
static const struct signal unit_output_rows[] = {
    {OUTPUT("state", U16, state), AT(29, TELLS_STATUS),
     .help = "0 waiting, 1 running, 2 stopping, 3 faulted, 4 idle"},
    {OUTPUT("fault", U16, fault), AT(28, TELLS_STATUS), .help = "The latched fault's code, or 0"},
    {OUTPUT("faultDetail", NUMBER, fault_detail),
     .help = "The value, source or unit that caused the fault. An arm's torque or angle has a "
             "minus sign, to tell it from a force or a distance"},
    {OUTPUT("warnings", U32, warnings), AT(30, 0), .help = "One bit per clamp or rejected input"},
    {OUTPUT("valid", FLAG, valid), AT_BIT(0, 0, TELLS_STATUS), .help = "The setpoints may be used"},
    {OUTPUT("running", FLAG, running), AT_BIT(0, 1, TELLS_STATUS), .help = "The state is running"},
    {OUTPUT("faulted", FLAG, faulted), AT_BIT(0, 3, TELLS_STATUS), .help = "A fault is latched"},
    {OUTPUT("warning", FLAG, warning), AT_BIT(0, 5, 0), .help = "Some warning bit is set"},
    {OUTPUT("heartbeatEcho", U16, heartbeat), AT(1, WRAPS),
     .help = "The heartbeat that this tick used"},
    {OUTPUT("inputAge", NUMBER, input_age), .unit = "s",
     .help = "Time since the quietest source last fed the watchdog"},
    {OUTPUT("moreWarnings", U32, more_warnings), AT(38, 0), .help = "Warning bits 32 and up"},
    {OUTPUT("activePreset", U16, active_preset), AT(49, TELLS_STATUS),
     .help = "The preset that it runs or glides to; 0 is its own tuning"},
    {0},
};

/* A mistake in a table shows in the first run of any program. */
static void insist(bool holds, const char *rule, int slot)
{
    if (holds)
        return;
    fprintf(stderr, "signal table, slot %d: %s\n", slot, rule);
    abort();
}

void signal_table_begin(struct signal_table *table)
{
    insist(table->input_count <= MAX_INPUTS, "there are more than MAX_INPUTS inputs", 0);
    insist(table->count <= MAX_SIGNALS, "there are more than MAX_SIGNALS signals", 0);
    signal_table_add(table, (struct signal_rows){unit_input_rows, 0, 0, "", 0});
    signal_table_add(table, (struct signal_rows){unit_output_rows, table->input_count, 0, "",
                                                 table->first_output_register});
}

void signal_table_add(struct signal_table *table, struct signal_rows rows)
{
    for (const struct signal *row = rows.rows; row->name; row++) {
        int slot = rows.first_slot + (int)(row->offset / sizeof(double));
        insist(slot < table->count && !table->at[slot].row, "it is past the end, or has two rows",
               slot);
        insist(rows.block < MAX_BLOCKS, "there are more than MAX_BLOCKS blocks", slot);
        bool has_range = row->min < row->max;
        struct signal_entry *entry = &table->at[slot];
        *entry =
            (struct signal_entry){.min = has_range ? row->min : -LARGEST,
                                  .max = has_range ? row->max : LARGEST,
                                  .warning = row->warning ? row->warning : WARNING(BAD_SWITCH),
                                  .flags = row->flags,
                                  .kind = row->kind,
                                  .block = rows.block,
                                  .register_offset = row->register_offset + rows.register_shift,
                                  .row = row};
        int length = snprintf(entry->path, sizeof entry->path, "%s%s", rows.prefix, row->name);
        insist(length < (int)sizeof entry->path, "its path is too long", slot);
    }
}

static void add_word_bit(struct word_bits *word, int slot, int bit)
{
    insist(bit < WORD_BITS, "its word has no such bit", slot);
    for (int i = 0; i < word->count; i++)
        insist(word->at[i].bit != bit, "its bit is taken", slot);
    word->at[word->count++] = (struct word_bit){slot, bit};
}

void signal_table_end(struct signal_table *table)
{
    for (int slot = 0; slot < table->count; slot++) {
        const struct signal_entry *entry = &table->at[slot];
        insist(entry->row, "it has no row", slot);
        if (entry->flags & ENABLES)
            table->enable_slot = slot;
        if (entry->kind == SIGNAL_COMMAND) {
            insist(table->command_count < MAX_COMMANDS, "there are more than MAX_COMMANDS commands",
                   slot);
            table->command_slots[table->command_count++] = slot;
        }
        if ((entry->flags & IN_MAP) &&
            (entry->kind == SIGNAL_FLAG || entry->kind == SIGNAL_COMMAND))
            add_word_bit(slot < table->input_count ? &table->control : &table->status, slot,
                         entry->row->bit);
    }
}

int signal_slot(const struct signal_table *table, const char *path)
{
    /* reset is the unit's command, but it is natural to look for it on the model. */
    if (strcmp(path, "admittance/reset") == 0)
        return COMMON_SLOT(reset);
    for (int slot = 0; slot < table->count; slot++)
        if (strcmp(table->at[slot].path, path) == 0)
            return slot;
    return -1;
}
