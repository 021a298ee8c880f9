/* Rows that the Modbus server and devices share. Each is used under an OWNER, with
 * transport_config.h. */
#pragma once

#include "schema/param.h"

#define SIGNAL_ROW                                                                                 \
    TEXT_ROW("signal", OWNER, signal),                                                             \
        .flags = REQUIRED, .help = "A signal's path, or UNIT/control, UNIT/status or UNIT/tick"
#define TYPE_ROW                                                                                   \
    ROW("type", CHOICE, OWNER, type),                                                              \
        .choices = register_type_names,                                                            \
        .help = "Omitted: float32 for a quantity, else the signal's own integer type"
#define SCALE_ROW                                                                                  \
    ROW("scale", NUMBER, OWNER, scale), .fallback = "1", ANY_VALUE, .flags = ARITHMETIC,           \
                                        .help = "What one count in the registers is worth; not 0"
#define WORD_ORDER_ROW                                                                             \
    ROW("wordOrder", CHOICE, OWNER, word_order),                                                   \
        .fallback = "ABCD", .choices = word_order_names,                                           \
        .help = "The order of a 32-bit value's bytes on the wire, A the most significant"
#define REGISTER_LIST(key, member, rows, most)                                                     \
    ROW(key, LIST, OWNER, member), .members = (rows), .size = sizeof(struct register_config),      \
                                   .max = (most)
