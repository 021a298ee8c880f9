/* Signals' paths as IEC 61131-3 identifiers. */
#pragma once

#include "admitctl/map/rows.h"

/* Some PLCs' tools take no more, or ignore the rest. */
#define IEC_NAME_LENGTH 32

/* A prefix keeps keywords and leading digits harmless. */
#define IEC_VALUE_PREFIX "admit"
#define IEC_ADDRESS_PREFIX "admitAt"

struct iec_name {
    char text[IEC_NAME_LENGTH + 1];
};

/* What follows either prefix for a whole value. It differs from all of the `taken` stems. */
struct iec_name iec_stem(const struct map_row *row, const struct iec_name *taken, int taken_count);

struct iec_name iec_bit_name(const char *prefix, const char *signal);
