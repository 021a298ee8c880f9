/* Big-endian numbers at any alignment. */
#pragma once

#include <stdint.h>
#include <string.h>

static inline uint16_t get_u16(const uint8_t *at)
{
    return (uint16_t)(at[0] << 8 | at[1]);
}

static inline uint32_t get_u32(const uint8_t *at)
{
    return (uint32_t)get_u16(at) << 16 | get_u16(at + 2);
}

static inline double get_double(const uint8_t *at)
{
    uint64_t bits = (uint64_t)get_u32(at) << 32 | get_u32(at + 4);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Each gives the place after what it has put. */

static inline uint8_t *put_u16(uint8_t *at, unsigned value)
{
    at[0] = (uint8_t)(value >> 8);
    at[1] = (uint8_t)value;
    return at + 2;
}

static inline uint8_t *put_u32(uint8_t *at, uint32_t value)
{
    return put_u16(put_u16(at, value >> 16), value);
}

static inline uint8_t *put_double(uint8_t *at, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return put_u32(put_u32(at, (uint32_t)(bits >> 32)), (uint32_t)bits);
}
