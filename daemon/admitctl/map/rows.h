/* The register map as lines to print: each value, and under a word each of its bits. */
#pragma once

#include "config/paths.h"
#include "transport/modbus/register_map.h"

/* Holding register 0 in the traditional notation. */
#define FIRST_REFERENCE 40001
#define WHOLE_VALUE (-1)

struct map_row {
    const struct register_field *field;
    int slot;
    int bit, coil; /* both WHOLE_VALUE, or a bit and its coil or discrete input */
    bool is_writable;
    struct signal_path name;
    const char *unit, *help;
    const char *kind_name; /* NULL in the header */
};

struct map_rows {
    struct register_map map;
    struct map_row *at;
    int count;
};

/* By address. Signals of a model or a joint that the unit lacks are left out. */
void map_rows_init(struct map_rows *rows, const struct config *config);
void map_rows_free(struct map_rows *rows);
