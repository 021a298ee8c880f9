/* The kinds of unit that a file can list. A new kind needs a row in kinds.c, and nothing else. */
#pragma once

#include "config/connection.h"
#include "engine/unit_config.h"

struct loader;

struct kind_row {
    const struct unit_kind *kind;
    /* Checks the unit's values against each other, and prepares its plan. */
    bool (*validate)(struct loader *loader, struct unit_config *unit);
    /* Optional: resolves what else it reads of other units, once its inputs have been routed. */
    bool (*link)(struct loader *loader, struct unit_config *unit);
    /* Optional, and first of all: fills in the values that come from other files. */
    bool (*read_files)(struct loader *loader, struct unit_config *unit);
    /* Optional: fills it in if a key of `connect` for several inputs covers this one. */
    void (*bundle)(const struct unit_config *unit, int slot, struct connection *connection);
};

/* Ends with {0}. Units are numbered in this order, and shared memory needs the axes first. */
extern const struct kind_row unit_kinds[];

static inline const struct kind_row *kind_row_of(const struct unit_config *unit)
{
    const struct kind_row *row = unit_kinds;
    while (row->kind != unit->kind)
        row++;
    return row;
}
