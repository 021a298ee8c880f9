#include "transport/modbus/register_value.h"

#include <float.h>
#include <math.h>

double register_wrap_count(uint64_t count, enum register_type type)
{
    if (type == TYPE_INT16 || type == TYPE_INT32)
        return type == TYPE_INT16 ? (int16_t)count : (int32_t)count;
    int bits = type == TYPE_UINT16 ? 16 : type == TYPE_FLOAT32 ? FLT_MANT_DIG : 32;
    return (double)(count & low_bits(bits));
}

static unsigned pack_bits(const double *values, uint64_t slots)
{
    unsigned word = 0;
    FOR_EACH_BIT (slot, slots)
        word |= (unsigned)(values[slot] != 0) << word_bits.of_slot[slot];
    return word;
}

double register_signal_value(int slot, enum register_type type, const double *values, uint64_t tick)
{
    if (slot == SLOT_TICK)
        return register_wrap_count(tick, type);
    if (slot == SLOT_CONTROL_WORD)
        return pack_bits(values, word_bits.control_slots);
    if (slot == SLOT_STATUS_WORD)
        return pack_bits(values, word_bits.status_slots);

    bool wraps = (slot == SLOT(in.heartbeat) || slot == SLOT(out.heartbeat)) &&
                 type != TYPE_FLOAT32 && type != TYPE_FLOAT64 && fabs(values[slot]) < 0x1p62;
    return wraps ? register_wrap_count(llround(values[slot]), type) : values[slot];
}
