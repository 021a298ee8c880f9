#include "transport/modbus/register_codec.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/macros.h"
#include "model/numeric.h"

/* Where the word of a given significance goes; rank 0 is the least significant. */
static int word_place(int rank, int width, enum word_order order)
{
    return order_reverses_words(order) ? rank : width - 1 - rank;
}

static uint16_t order_bytes(uint16_t word, int width, enum word_order order)
{
    bool swapped = width > 1 && (order == ORDER_BADC || order == ORDER_DCBA);
    return swapped ? __builtin_bswap16(word) : word;
}

static double saturate(double count, double low, double high)
{
    return count < low ? low : count > high ? high : count;
}

static uint64_t integer_bits(double count, double low, double high)
{
    if (isnan(count))
        return 0;
    /* As llround, without a call into libm, which is cold in the server's thread. */
    double within = saturate(count, low, high);
    int64_t whole = (int64_t)within;
    return whole + (int64_t)(2 * (within - (double)whole));
}

static uint64_t count_to_bits(double count, bool is_finite, enum register_type type)
{
    switch (type) {
    case TYPE_FLOAT32: {
        float single = (float)(is_finite ? saturate(count, -FLT_MAX, FLT_MAX) : count);
        uint32_t bits;
        memcpy(&bits, &single, sizeof bits);
        return bits;
    }
    case TYPE_FLOAT64:
        return bits_of(is_finite ? saturate(count, -DBL_MAX, DBL_MAX) : count);
    case TYPE_INT16:
        return integer_bits(count, INT16_MIN, INT16_MAX);
    case TYPE_UINT16:
        return integer_bits(count, 0, UINT16_MAX);
    case TYPE_INT32:
        return integer_bits(count, INT32_MIN, INT32_MAX);
    case TYPE_UINT32:
        break;
    }
    return integer_bits(count, 0, UINT32_MAX);
}

static double bits_to_count(uint64_t bits, enum register_type type)
{
    switch (type) {
    case TYPE_FLOAT32: {
        uint32_t low = (uint32_t)bits;
        float single;
        memcpy(&single, &low, sizeof single);
        return single;
    }
    case TYPE_FLOAT64: {
        double whole;
        memcpy(&whole, &bits, sizeof whole);
        return whole;
    }
    case TYPE_INT16:
        return (int16_t)bits;
    case TYPE_INT32:
        return (int32_t)bits;
    case TYPE_UINT16:
    case TYPE_UINT32:
        break;
    }
    return (double)bits;
}

ALWAYS_INLINE void split_words(uint64_t bits, int width, enum word_order order, uint16_t *registers)
{
    UNROLLED
    for (int rank = 0; rank < width; rank++, bits >>= 16)
        registers[word_place(rank, width, order)] = order_bytes((uint16_t)bits, width, order);
}

ALWAYS_INLINE uint64_t join_words(const uint16_t *registers, int width, enum word_order order)
{
    uint64_t bits = 0;
    UNROLLED
    for (int rank = width - 1; rank >= 0; rank--)
        bits = bits << 16 | order_bytes(registers[word_place(rank, width, order)], width, order);
    return bits;
}

/* Here and in decoding each width has a call of its own, which compiles to a few instructions. */
void register_encode(double value, enum register_type type, double scale, enum word_order order,
                     uint16_t *registers)
{
    int width = register_width(type);
    uint64_t bits = count_to_bits(value / scale, isfinite(value), type);
    if (width == 1)
        split_words(bits, 1, order, registers);
    else if (width == 2)
        split_words(bits, 2, order, registers);
    else
        split_words(bits, MAX_REGISTER_WIDTH, order, registers);
}

bool register_holds(double value, enum register_type type, double scale)
{
    double count = value / scale, margin = type == TYPE_FLOAT32 || type == TYPE_FLOAT64 ? 0 : 0.5;
    double low = bits_to_count(count_to_bits(-DBL_MAX, true, type), type);
    double high = bits_to_count(count_to_bits(DBL_MAX, true, type), type);
    return count > low - margin && count < high + margin;
}

double register_decode(const uint16_t *registers, enum register_type type, double scale,
                       enum word_order order)
{
    int width = register_width(type);
    uint64_t bits = width == 1   ? join_words(registers, 1, order)
                    : width == 2 ? join_words(registers, 2, order)
                                 : join_words(registers, MAX_REGISTER_WIDTH, order);
    return bits_to_count(bits, type) * scale;
}
