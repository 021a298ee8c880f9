#include "transport/modbus/frame.h"

#include <string.h>

#define BODY_AT (MBAP_SIZE + 1)
#define EXCEPTION_MARK 0x80
#define RANGE_SIZE 4
#define COIL_ON 0xff00
#define RETURN_QUERY_DATA 0

int modbus_frame_size(const uint8_t *bytes, size_t size)
{
    if (size < MBAP_SIZE - 1)
        return 0;
    /* The length counts the unit id, which is the header's last byte. */
    int whole = MBAP_SIZE - 1 + wire_word(bytes + MBAP_LENGTH_AT);
    if (wire_word(bytes + 2) != 0 || whole <= MBAP_SIZE || whole > MAX_FRAME_SIZE)
        return -1;
    return size >= (size_t)whole ? whole : 0;
}

static bool take_range(const uint8_t *body, int most, struct modbus_range *range)
{
    *range = (struct modbus_range){wire_word(body), wire_word(body + 2)};
    return range->count >= 1 && range->count <= most;
}

static bool take_single(const uint8_t *body, int size, int data_size,
                        struct modbus_request *request)
{
    if (size != 2 + data_size)
        return false;
    request->write = (struct modbus_range){wire_word(body), 1};
    request->data = body + 2;
    return true;
}

/* A range, a count of bytes, and exactly those bytes. */
static bool take_block(const uint8_t *body, int size, int most, struct modbus_request *request)
{
    if (size <= RANGE_SIZE || !take_range(body, most, &request->write))
        return false;
    int bytes = request->is_bits ? (request->write.count + 7) / 8 : 2 * request->write.count;
    request->data = body + RANGE_SIZE + 1;
    return body[RANGE_SIZE] == bytes && size == RANGE_SIZE + 1 + bytes;
}

static int verdict(bool is_well_formed)
{
    return is_well_formed ? 0 : MODBUS_EXCEPTION_ILLEGAL_DATA_VALUE;
}

int modbus_frame_parse(const uint8_t *frame, int size, struct modbus_request *request)
{
    const uint8_t *body = frame + BODY_AT;
    int left = size - BODY_AT;
    *request = (struct modbus_request){.frame = frame, .size = size, .function = frame[MBAP_SIZE]};
    switch (request->function) {
    case MODBUS_FC_READ_COILS:
    case MODBUS_FC_READ_DISCRETE_INPUTS:
        request->is_bits = true;
        return verdict(left == RANGE_SIZE &&
                       take_range(body, MODBUS_MAX_READ_BITS, &request->read));
    case MODBUS_FC_READ_HOLDING_REGISTERS:
    case MODBUS_FC_READ_INPUT_REGISTERS:
        return verdict(left == RANGE_SIZE &&
                       take_range(body, MODBUS_MAX_READ_REGISTERS, &request->read));
    case MODBUS_FC_WRITE_SINGLE_COIL:
        request->is_bits = true;
        return verdict(take_single(body, left, 2, request) &&
                       (wire_word(request->data) == COIL_ON || wire_word(request->data) == 0));
    case MODBUS_FC_WRITE_SINGLE_REGISTER:
        return verdict(take_single(body, left, 2, request));
    case MODBUS_FC_MASK_WRITE_REGISTER:
        return verdict(take_single(body, left, 4, request));
    case MODBUS_FC_WRITE_MULTIPLE_COILS:
        request->is_bits = true;
        return verdict(take_block(body, left, MODBUS_MAX_WRITE_BITS, request));
    case MODBUS_FC_WRITE_MULTIPLE_REGISTERS:
        return verdict(take_block(body, left, MODBUS_MAX_WRITE_REGISTERS, request));
    case MODBUS_FC_WRITE_AND_READ_REGISTERS:
        return verdict(left > RANGE_SIZE &&
                       take_range(body, MODBUS_MAX_WR_READ_REGISTERS, &request->read) &&
                       take_block(body + RANGE_SIZE, left - RANGE_SIZE,
                                  MODBUS_MAX_WR_WRITE_REGISTERS, request));
    case FUNCTION_DIAGNOSTICS:
        if (left >= 2 && wire_word(body) != RETURN_QUERY_DATA)
            return MODBUS_EXCEPTION_ILLEGAL_FUNCTION;
        return verdict(left >= 2);
    default:
        return MODBUS_EXCEPTION_ILLEGAL_FUNCTION;
    }
}

bool modbus_request_bit(const struct modbus_request *request, int index)
{
    /* FC5's 0xff00 reads as a set bit 0 too. */
    return request->data[index / 8] >> index % 8 & 1;
}

static void put_word(uint8_t *bytes, int word)
{
    bytes[0] = (uint8_t)(word >> 8);
    bytes[1] = (uint8_t)word;
}

/* Every reply starts with the first `echoed` bytes of its request, but for the length. */
static int start_reply(const struct modbus_request *request, int echoed, int size, uint8_t *reply)
{
    memcpy(reply, request->frame, echoed);
    put_word(reply + MBAP_LENGTH_AT, size - MBAP_SIZE + 1);
    return size;
}

int modbus_frame_answer(const struct modbus_request *request, const uint16_t *values,
                        uint8_t *reply)
{
    int count = request->read.count;
    if (!count) {
        bool is_block = request->function == MODBUS_FC_WRITE_MULTIPLE_COILS ||
                        request->function == MODBUS_FC_WRITE_MULTIPLE_REGISTERS;
        int size = is_block ? BODY_AT + RANGE_SIZE : request->size;
        return start_reply(request, size, size, reply);
    }
    uint8_t *data = reply + BODY_AT + 1;
    reply[BODY_AT] = (uint8_t)(request->is_bits ? (count + 7) / 8 : 2 * count);
    memset(data, 0, reply[BODY_AT]);
    for (int i = 0; i < count; i++) {
        if (request->is_bits)
            data[i / 8] |= values[i] << i % 8;
        else
            put_word(data + 2 * i, values[i]);
    }
    return start_reply(request, BODY_AT, BODY_AT + 1 + reply[BODY_AT], reply);
}

int modbus_frame_refuse(const struct modbus_request *request, int exception, uint8_t *reply)
{
    reply[MBAP_SIZE] = (uint8_t)(request->function | EXCEPTION_MARK);
    reply[BODY_AT] = (uint8_t)exception;
    return start_reply(request, MBAP_SIZE, BODY_AT + 1, reply);
}
