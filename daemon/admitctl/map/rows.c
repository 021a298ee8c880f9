#include "admitctl/map/rows.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"

static const char *word_help(int slot)
{
    return slot == SLOT_CONTROL_WORD  ? "The control bits"
           : slot == SLOT_STATUS_WORD ? "The status bits"
                                      : "The tick that these outputs are from; it wraps";
}

static struct map_row *add_row(struct map_rows *rows, const struct config *config,
                               const struct register_field *field, int slot)
{
    struct map_row *row = &rows->at[rows->count++];
    int axis = field->signal.axis;
    *row = (struct map_row){
        .field = field, .slot = slot, .bit = WHOLE_VALUE, .coil = WHOLE_VALUE, .unit = ""};
    if (axis == HEADER_AXIS) {
        snprintf(row->name.text, sizeof row->name.text, "%s", header_rows[slot].name);
        row->help = header_rows[slot].help;
        return row;
    }
    row->name = signal_path(config, (struct signal_ref){axis, slot});
    row->is_writable = field->is_input && (rows->map.writable_axes & BIT(axis));
    row->help = slot < SIGNAL_COUNT ? signal_table[slot].row->help : word_help(slot);
    if (slot < SIGNAL_COUNT && signal_table[slot].row->unit)
        row->unit = signal_table[slot].row->unit;
    return row;
}

static void add_bits(struct map_rows *rows, const struct config *config,
                     const struct register_field *word)
{
    int axis = word->signal.axis;
    for (int bit = 0; bit < BITS_PER_AXIS; bit++) {
        FOR_EACH_BIT (slot, word->is_input ? word_bits.control_slots : word_bits.status_slots) {
            if (signal_table[slot].row->bit != bit ||
                !axis_has_signal(&config->engine.axes[axis], (int)slot))
                continue;
            struct map_row *row = add_row(rows, config, word, (int)slot);
            row->bit = bit;
            row->coil = BITS_PER_AXIS * axis + bit;
        }
    }
}

void map_rows_init(struct map_rows *rows, const struct config *config)
{
    register_map_init(&rows->map, config);
    rows->count = 0;
    rows->at = allocate(rows->map.field_count + 2 * BITS_PER_AXIS * config->engine.axis_count,
                        sizeof *rows->at);
    FOR_EACH_FIELD (field, &rows->map, 0, rows->map.end) {
        int axis = field->signal.axis, slot = field->signal.slot;
        if (axis != HEADER_AXIS && slot < SIGNAL_COUNT &&
            !axis_has_signal(&config->engine.axes[axis], slot))
            continue;
        add_row(rows, config, field, slot);
        if (field->address >= FIRST_AXIS_REGISTER &&
            (slot == SLOT_CONTROL_WORD || slot == SLOT_STATUS_WORD))
            add_bits(rows, config, field);
    }
}

void map_rows_free(struct map_rows *rows)
{
    register_map_free(&rows->map);
    free(rows->at);
}
