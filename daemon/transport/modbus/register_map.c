#include "transport/modbus/register_map.h"

#include <stdlib.h>

#include "base/memory.h"

#define TICK_OFFSET 82

_Static_assert(SIGNAL_COUNT <= 64, "a mask of slots is one word");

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
};

static void add_field(struct register_map *map, int address, enum register_type type, double scale,
                      struct signal_ref signal)
{
    map->fields[map->field_count++] = (struct register_field){
        .address = address,
        .width = register_width(type),
        .type = type,
        .scale = scale,
        .signal = signal,
        .is_input = signal.axis != HEADER_AXIS &&
                    (signal.slot < INPUT_COUNT || signal.slot == SLOT_CONTROL_WORD),
    };
}

/* The bits of one word share their offset, so the first of them adds the word. */
static void add_bit(struct register_map *map, int address, struct signal_ref signal, uint64_t *seen)
{
    bool is_input = signal.slot < INPUT_COUNT;
    if (!(*seen & (is_input ? word_bits.control_slots : word_bits.status_slots)))
        add_field(
            map, address, TYPE_UINT16, 1,
            (struct signal_ref){signal.axis, is_input ? SLOT_CONTROL_WORD : SLOT_STATUS_WORD});
    *seen |= BIT(signal.slot);
}

static void add_axis(struct register_map *map, int axis)
{
    static const enum register_type types[] = {
        [SIGNAL_NUMBER] = TYPE_FLOAT32, [SIGNAL_U16] = TYPE_UINT16, [SIGNAL_U32] = TYPE_UINT32};
    uint64_t bits_seen = 0;
    for (int slot = 0; slot < SIGNAL_COUNT; slot++) {
        const struct signal *row = signal_table[slot].row;
        struct signal_ref signal = {axis, slot};
        int address = axis_first_register(axis) + row->register_offset;
        if (!(row->flags & IN_MAP))
            continue;
        if (row->kind == SIGNAL_FLAG || row->kind == SIGNAL_COMMAND)
            add_bit(map, address, signal, &bits_seen);
        else
            add_field(map, address, types[row->kind], 1, signal);
    }
    add_field(map, axis_first_register(axis) + TICK_OFFSET, TYPE_UINT32, 1,
              (struct signal_ref){axis, SLOT_TICK});
}

static int by_address(const void *a, const void *b)
{
    return ((const struct register_field *)a)->address -
           ((const struct register_field *)b)->address;
}

/* Here, so that a request need not visit each axis's large configuration. */
static void note_axes(struct register_map *map, const struct engine_config *engine)
{
    for (int i = 0; i < engine->axis_count; i++) {
        const struct axis_config *axis = &engine->axes[i];
        int force_source = axis->plan.routes[SLOT(in.admittance.measured_torque)].source;
        map->writable_axes |= axis->plan.sources & BIT(SOURCE_MODBUS) ? BIT(i) : 0;
        map->force_axes |= axis->admittance.present && force_source == SOURCE_MODBUS ? BIT(i) : 0;
    }
    for (int i = 0; i < map->field_count; i++) {
        struct signal_ref signal = map->fields[i].signal;
        map->fields[i].has_model = signal.axis != HEADER_AXIS && signal.slot < SIGNAL_COUNT &&
                                   axis_has_signal(&engine->axes[signal.axis], signal.slot);
    }
}

static void note_own_positions(struct register_map *map, int most)
{
    map->own_positions = allocate(most + 1, sizeof(const struct register_field *));
    FOR_EACH_FIELD (field, map, USER_REGISTERS_FIRST, USER_REGISTERS_END)
        if (field->has_model && !field->is_input &&
            (signal_table[field->signal.slot].flags & POSITION))
            map->own_positions[map->own_position_count++] = field;
}

void register_map_init(struct register_map *map, const struct config *config)
{
    const struct list *own = &config->modbus.registers;
    int axis_count = config->engine.axis_count;
    *map = (struct register_map){.end = axis_first_register(axis_count)};
    map->fields = allocate(HEADER_SLOT_COUNT + own->count + axis_count * (SIGNAL_COUNT + 1) + 1,
                           sizeof *map->fields);

    for (int slot = 0; slot < HEADER_SLOT_COUNT; slot++)
        add_field(map, header_rows[slot].address, header_rows[slot].type, 1,
                  (struct signal_ref){HEADER_AXIS, slot});
    for (int i = 0; i < own->count; i++) {
        const struct register_config *entry = register_at(own, i);
        add_field(map, entry->plan.address, entry->plan.type, entry->scale, entry->plan.signal);
    }
    for (int axis = 0; axis < axis_count; axis++)
        add_axis(map, axis);
    qsort(map->fields, map->field_count, sizeof *map->fields, by_address);
    map->fields[map->field_count].address = map->end;
    note_axes(map, &config->engine);

    map->at = allocate(map->end, sizeof(const struct register_field *));
    for (int i = 0; i < map->field_count; i++)
        for (int part = 0; part < map->fields[i].width; part++)
            map->at[map->fields[i].address + part] = &map->fields[i];
    note_own_positions(map, own->count);
}

void register_map_free(struct register_map *map)
{
    free(map->fields);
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
