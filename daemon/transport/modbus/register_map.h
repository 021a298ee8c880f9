/* Register map version 1: which value lies where. Users' PLC programs depend on every address. */
#pragma once

#include "config/config.h"

#define MAP_VERSION 1
#define NO_UNIT (-1)
#define ORDER_CHECK_VALUE 123.456

#define HEADER_UNIT (-1)

/* The slots of HEADER_UNIT. */
enum header_slot {
    HEADER_MAP_VERSION,
    HEADER_AXIS_COUNT,
    HEADER_TICK,
    HEADER_PERIOD,
    HEADER_MISSED_TICKS,
    HEADER_GENERATION,
    HEADER_FLAGS,
    HEADER_ORDER_CHECK,
    HEADER_CONFIG_HASH,
    HEADER_UNIT_COUNT,
    HEADER_SLOT_COUNT,
};

struct header_row {
    const char *name;
    int address;
    enum register_type type;
    const char *help;
};

extern const struct header_row header_rows[HEADER_SLOT_COUNT];

struct register_field {
    int address, width;
    enum register_type type;
    double scale;
    struct signal_ref signal;
    const struct signal_table *table; /* of its unit; NULL in the header */
    bool is_input;
    bool has_model; /* it is a signal, and its unit has the model that it belongs to */
};

struct register_map {
    int end; /* the first address past the last unit */
    int field_count;
    struct register_field *fields;    /* by address, then an end mark; absent models included */
    const struct register_field **at; /* for each address below `end`; NULL where unused */
    unit_mask writable_units;         /* bit per unit that takes any input from Modbus clients */
    /* Each holds a unit, or NO_UNIT. */
    int16_t *input_owners; /* for each address below `end`: whose block of inputs it is in */
    int16_t *word_owners;  /* bit b of a control word is coil 16 n + b; of a status word, that
                              discrete input */
    int word_count;
    /* The output positions in the user's layout, whose type and scale may be too narrow. */
    const struct register_field **own_positions;
    int own_position_count;
};

void register_map_init(struct register_map *map, const struct config *config);
void register_map_free(struct register_map *map);

/* The first field that has a register in `from` to `end` - 1, or else the end mark. */
const struct register_field *register_map_first(const struct register_map *map, int from, int end);

/* NOLINTBEGIN(bugprone-macro-parentheses): field is a name being declared */
#define FOR_EACH_FIELD(field, map, from, end)                                                      \
    for (const struct register_field *field = register_map_first(map, from, end);                  \
         field->address < (end); field++)
/* NOLINTEND(bugprone-macro-parentheses) */
