#include "transport/modbus/register_map.h"

#include <stdlib.h>

#include "base/memory.h"

#define TICK_OFFSET 32 /* from the first output */

const struct header_row header_rows[HEADER_SLOT_COUNT] = {
    [HEADER_MAP_VERSION] = {"mapVersion", 0, TYPE_UINT16, "The version of this map"},
    [HEADER_AXIS_COUNT] = {"axisCount", 1, TYPE_UINT16, "The number of axes"},
    [HEADER_TICK] = {"tick", 2, TYPE_UINT32, "The tick counter, which wraps"},
    [HEADER_PERIOD] = {"period", 4, TYPE_UINT32, "The period in microseconds"},
    [HEADER_MISSED_TICKS] = {"missedTicks", 6, TYPE_UINT32, "Ticks skipped since the start"},
    [HEADER_GENERATION] = {"generation", 8, TYPE_UINT16, "Rises with each change of the tuning"},
    [HEADER_FLAGS] = {"flags", 9, TYPE_UINT16,
                      "Bit 0: running in real time; bit 1: the last reload was refused"},
    [HEADER_ORDER_CHECK] = {"orderCheck", 10, TYPE_FLOAT32, "123.456, if the word order is right"},
    [HEADER_CONFIG_HASH] = {"configHash", 12, TYPE_UINT32, "The running configuration's hash"},
    [HEADER_UNIT_COUNT] = {"unitCount", 14, TYPE_UINT16, "The number of units: axes and others"},
};

static void add_field(struct register_map *map, const struct engine_config *engine, int address,
                      enum register_type type, double scale, struct signal_ref signal)
{
    const struct unit_config *unit = signal.unit == HEADER_UNIT ? NULL : engine->units[signal.unit];
    map->fields[map->field_count++] = (struct register_field){
        .address = address,
        .width = register_width(type),
        .type = type,
        .scale = scale,
        .signal = signal,
        .table = unit ? unit_table(unit) : NULL,
        .is_input = unit && (signal.slot < unit_table(unit)->input_count ||
                             signal.slot == SLOT_CONTROL_WORD),
        .has_model = unit && slot_is_signal(signal.slot) && unit_has_signal(unit, signal.slot),
    };
}

static void add_unit(struct register_map *map, const struct engine_config *engine, int index)
{
    static const enum register_type types[] = {
        [SIGNAL_NUMBER] = TYPE_FLOAT32, [SIGNAL_U16] = TYPE_UINT16, [SIGNAL_U32] = TYPE_UINT32};
    const struct unit_config *unit = engine->units[index];
    const struct signal_table *table = unit_table(unit);
    int first = unit->plan.first_register, outputs = first + table->first_output_register;
    for (int slot = 0; slot < table->count; slot++) {
        const struct signal_entry *entry = &table->at[slot];
        if ((entry->flags & IN_MAP) && entry->kind != SIGNAL_FLAG && entry->kind != SIGNAL_COMMAND)
            add_field(map, engine, first + entry->register_offset, types[entry->kind], 1,
                      (struct signal_ref){index, slot});
    }
    add_field(map, engine, first, TYPE_UINT16, 1, (struct signal_ref){index, SLOT_CONTROL_WORD});
    add_field(map, engine, outputs, TYPE_UINT16, 1, (struct signal_ref){index, SLOT_STATUS_WORD});
    add_field(map, engine, outputs + TICK_OFFSET, TYPE_UINT32, 1,
              (struct signal_ref){index, SLOT_TICK});

    for (int address = first; address < outputs; address++)
        map->input_owners[address] = (int16_t)index;
    map->word_owners[unit->plan.first_coil / WORD_BITS] = (int16_t)index;
    map->writable_units |= unit->plan.sources & BIT(SOURCE_MODBUS) ? BIT(index) : 0;
}

static int16_t *no_owners(int count)
{
    int16_t *owners = allocate(count, sizeof *owners);
    for (int i = 0; i < count; i++)
        owners[i] = NO_UNIT;
    return owners;
}

static int by_address(const void *a, const void *b)
{
    return ((const struct register_field *)a)->address -
           ((const struct register_field *)b)->address;
}

static void note_own_positions(struct register_map *map, int most)
{
    map->own_positions = allocate(most + 1, sizeof(const struct register_field *));
    FOR_EACH_FIELD (field, map, USER_REGISTERS_FIRST, USER_REGISTERS_END)
        if (field->has_model && !field->is_input &&
            (field->table->at[field->signal.slot].flags & POSITION))
            map->own_positions[map->own_position_count++] = field;
}

void register_map_init(struct register_map *map, const struct config *config)
{
    const struct list *own = &config->modbus.registers;
    const struct engine_config *engine = &config->engine;
    const struct unit_config *last = engine->units[engine->unit_count - 1];
    *map = (struct register_map){.end = last->plan.first_register + last->kind->register_count,
                                 .word_count = last->plan.first_coil / WORD_BITS + 1};
    map->fields =
        allocate(HEADER_SLOT_COUNT + own->count + engine->signal_count + 3 * engine->unit_count + 1,
                 sizeof *map->fields);
    map->input_owners = no_owners(map->end);
    map->word_owners = no_owners(map->word_count);

    for (int slot = 0; slot < HEADER_SLOT_COUNT; slot++)
        add_field(map, engine, header_rows[slot].address, header_rows[slot].type, 1,
                  (struct signal_ref){HEADER_UNIT, slot});
    for (int i = 0; i < own->count; i++) {
        const struct register_config *entry = register_at(own, i);
        add_field(map, engine, entry->plan.address, entry->plan.type, entry->scale,
                  entry->plan.signal);
    }
    for (int unit = 0; unit < engine->unit_count; unit++)
        add_unit(map, engine, unit);
    qsort(map->fields, map->field_count, sizeof *map->fields, by_address);
    map->fields[map->field_count].address = map->end;

    map->at = allocate(map->end, sizeof(const struct register_field *));
    for (int i = 0; i < map->field_count; i++)
        for (int part = 0; part < map->fields[i].width; part++)
            map->at[map->fields[i].address + part] = &map->fields[i];
    note_own_positions(map, own->count);
}

void register_map_free(struct register_map *map)
{
    free(map->fields);
    free(map->input_owners);
    free(map->word_owners);
    free((void *)map->at);
    free((void *)map->own_positions);
}

const struct register_field *register_map_first(const struct register_map *map, int from, int end)
{
    for (int address = from; address < end; address++)
        if (map->at[address])
            return map->at[address];
    return &map->fields[map->field_count];
}
