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

static unsigned pack_bits(const double *values, const struct word_bits *bits)
{
    unsigned word = 0;
    for (const struct word_bit *bit = bits->at; bit < bits->at + bits->count; bit++)
        word |= (unsigned)(values[bit->slot] != 0) << bit->bit;
    return word;
}

double register_signal_value(const struct signal_table *table, int slot, enum register_type type,
                             const double *values, uint64_t tick)
{
    if (slot == SLOT_TICK)
        return register_wrap_count(tick, type);
    if (slot == SLOT_CONTROL_WORD)
        return pack_bits(values, &table->control);
    if (slot == SLOT_STATUS_WORD)
        return pack_bits(values, &table->status);

    bool wraps = (table->at[slot].flags & WRAPS) && type != TYPE_FLOAT32 && type != TYPE_FLOAT64 &&
                 fabs(values[slot]) < 0x1p62;
    return wraps ? register_wrap_count(llround(values[slot]), type) : values[slot];
}
