/*
 * Numbers as Modbus registers: value = count * scale. Registers are in the host's byte order.
 *
 * ABCD is most significant first. CDAB reverses the words, BADC swaps the bytes in each word, and
 * DCBA does both. A 16-bit value is never swapped: the protocol fixes its order.
 * libmodbus's own float helpers are not used, since they garble values before 3.1.11.
 */
#pragma once

#include "config/transport_config.h"

#define MAX_REGISTER_WIDTH 4

static inline bool order_reverses_words(enum word_order order)
{
    return order == ORDER_CDAB || order == ORDER_DCBA;
}

/*
 * Fills register_width(type) registers. Integers round and saturate, and NaN gives 0, so reduce a
 * counter that is meant to wrap first. A finite value never becomes an infinite float.
 */
void register_encode(double value, enum register_type type, double scale, enum word_order order,
                     uint16_t *registers);

/* False if encoding would saturate the value, or if it is no number. Rounding does not count. */
bool register_holds(double value, enum register_type type, double scale);

double register_decode(const uint16_t *registers, enum register_type type, double scale,
                       enum word_order order);
