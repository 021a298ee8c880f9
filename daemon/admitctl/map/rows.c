#include "admitctl/map/rows.h"

#include <stdio.h>
#include <stdlib.h>

#include "admitctl/signal_unit.h"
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
    int unit = field->signal.unit;
    *row = (struct map_row){
        .field = field, .slot = slot, .bit = WHOLE_VALUE, .coil = WHOLE_VALUE, .unit = ""};
    if (unit == HEADER_UNIT) {
        snprintf(row->name.text, sizeof row->name.text, "%s", header_rows[slot].name);
        row->help = header_rows[slot].help;
        return row;
    }
    row->name = signal_path(config, (struct signal_ref){unit, slot});
    row->kind_name = config->engine.units[unit]->kind->name;
    row->is_writable = field->is_input && (rows->map.writable_units & BIT(unit));
    row->help = slot_is_signal(slot) ? unit_table(config->engine.units[unit])->at[slot].row->help
                                     : word_help(slot);
    if (slot_is_signal(slot) && signal_unit(config->engine.units[unit], slot))
        row->unit = signal_unit(config->engine.units[unit], slot);
    return row;
}

static void add_bits(struct map_rows *rows, const struct config *config,
                     const struct register_field *word)
{
    const struct unit_config *unit = config->engine.units[word->signal.unit];
    const struct word_bits *bits =
        word->is_input ? &unit_table(unit)->control : &unit_table(unit)->status;
    for (int bit = 0; bit < WORD_BITS; bit++) {
        for (const struct word_bit *own = bits->at; own < bits->at + bits->count; own++) {
            if (own->bit != bit || !unit_has_signal(unit, own->slot))
                continue;
            struct map_row *row = add_row(rows, config, word, own->slot);
            row->bit = bit;
            row->coil = unit->plan.first_coil + bit;
        }
    }
}

void map_rows_init(struct map_rows *rows, const struct config *config)
{
    register_map_init(&rows->map, config);
    rows->count = 0;
    rows->at = allocate(rows->map.field_count + 2 * WORD_BITS * config->engine.unit_count,
                        sizeof *rows->at);
    FOR_EACH_FIELD (field, &rows->map, 0, rows->map.end) {
        int slot = field->signal.slot;
        if (field->table && slot_is_signal(slot) && !field->has_model)
            continue;
        add_row(rows, config, field, slot);
        if (field->address >= USER_REGISTERS_END &&
            (slot == SLOT_CONTROL_WORD || slot == SLOT_STATUS_WORD))
            add_bits(rows, config, field);
    }
}

void map_rows_free(struct map_rows *rows)
{
    register_map_free(&rows->map);
    free(rows->at);
}
