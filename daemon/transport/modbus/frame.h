/*
 * Requests and replies as bytes. libmodbus cannot do this part: modbus_receive blocks on a partial
 * frame and ignores the MBAP length, and modbus_reply sleeps on a bad request, stores stale bytes,
 * and can only write to a socket, where it loses half a frame if that is full.
 */
#pragma once

#include <modbus/modbus.h>
#include <stdbool.h>
#include <stddef.h>

#define MBAP_SIZE 7
#define MBAP_LENGTH_AT 4
#define MAX_FRAME_SIZE MODBUS_TCP_MAX_ADU_LENGTH
#define FUNCTION_DIAGNOSTICS 8

struct modbus_range {
    int first, count; /* count 0: none */
};

struct modbus_request {
    const uint8_t *frame;
    int size, function;
    bool is_bits; /* the ranges count coils or discrete inputs */
    struct modbus_range read, write;
    const uint8_t *data; /* the values to write, or FC22's two masks */
};

static inline uint16_t wire_word(const uint8_t *bytes)
{
    return (uint16_t)(bytes[0] << 8 | bytes[1]);
}

/* The size of the frame that starts here; 0 if it is not all there yet; -1 if this is no Modbus. */
int modbus_frame_size(const uint8_t *bytes, size_t size);

/* Checks a whole frame's function, length and quantities. Returns 0 or an exception code. */
int modbus_frame_parse(const uint8_t *frame, int size, struct modbus_request *request);

/* Of the values that FC5 or FC15 writes. */
bool modbus_request_bit(const struct modbus_request *request, int index);

/*
 * Each fills up to MAX_FRAME_SIZE bytes of `reply` and returns their number. `values` has what the
 * request reads: one for each register or bit.
 */
int modbus_frame_answer(const struct modbus_request *request, const uint16_t *values,
                        uint8_t *reply);
int modbus_frame_refuse(const struct modbus_request *request, int exception, uint8_t *reply);
