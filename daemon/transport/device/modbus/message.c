#include "transport/device/modbus/message.h"

#include "transport/device/io/bytes.h"

#define EXCEPTION_FLAG 0x80
#define EXCEPTION_SIZE 2
#define ECHO_SIZE 5

static struct pdu pdu_of(int function, int address, unsigned word)
{
    struct pdu pdu = {ECHO_SIZE, {(uint8_t)function}};
    put_u16(put_u16(pdu.bytes + 1, address), word);
    return pdu;
}

struct pdu pdu_to_read(enum register_table table, int address, int count)
{
    return pdu_of(table == TABLE_INPUT ? MODBUS_FC_READ_INPUT_REGISTERS
                                       : MODBUS_FC_READ_HOLDING_REGISTERS,
                  address, count);
}

struct pdu pdu_to_write(int address, int count, const uint16_t *registers)
{
    struct pdu pdu = pdu_of(MODBUS_FC_WRITE_MULTIPLE_REGISTERS, address, count);
    pdu.bytes[pdu.size++] = (uint8_t)(2 * count);
    for (int i = 0; i < count; i++, pdu.size += 2)
        put_u16(pdu.bytes + pdu.size, registers[i]);
    return pdu;
}

struct pdu pdu_to_write_one(int address, uint16_t value)
{
    return pdu_of(MODBUS_FC_WRITE_SINGLE_REGISTER, address, value);
}

static bool is_read(const struct pdu *request)
{
    return request->bytes[0] <= MODBUS_FC_READ_INPUT_REGISTERS;
}

int pdu_reply_size(const struct pdu *request)
{
    return is_read(request) ? 2 + 2 * get_u16(request->bytes + 3) : ECHO_SIZE;
}

static bool field_is(const char *field, int found, int wanted, struct error *error)
{
    return found == wanted || FAIL(error, MISFIT "the %s is %d, not %d", field, found, wanted);
}

static const char *exception_words(int code)
{
    bool is_standard = code >= MODBUS_EXCEPTION_ILLEGAL_FUNCTION && code < MODBUS_EXCEPTION_MAX &&
                       code != MODBUS_EXCEPTION_NOT_DEFINED;
    return is_standard ? modbus_strerror(MODBUS_ENOBASE + code) : "see the device's manual";
}

static bool fits(const struct pdu *request, const struct pdu *reply, struct error *error)
{
    const uint8_t *asked = request->bytes, *told = reply->bytes;
    int size = pdu_reply_size(request);
    if (!field_is("function code", told[0], asked[0], error))
        return false;
    if (is_read(request) && !field_is("byte count", told[1], size - 2, error))
        return false;
    if (!field_is("length", reply->size + 1, size + 1, error))
        return false;
    return is_read(request) ||
           (field_is("echoed address", get_u16(told + 1), get_u16(asked + 1), error) &&
            field_is(asked[0] == MODBUS_FC_WRITE_SINGLE_REGISTER ? "echoed value"
                                                                 : "echoed quantity",
                     get_u16(told + 3), get_u16(asked + 3), error));
}

enum device_outcome pdu_check_reply(const struct pdu *request, const struct pdu *reply,
                                    struct error *error)
{
    if (reply->bytes[0] != (request->bytes[0] | EXCEPTION_FLAG))
        return fits(request, reply, error) ? DEVICE_DONE : DEVICE_LOST;
    if (!field_is("length", reply->size + 1, EXCEPTION_SIZE + 1, error))
        return DEVICE_LOST;
    int code = reply->bytes[1];
    bool lacks_fc16 = code == MODBUS_EXCEPTION_ILLEGAL_FUNCTION &&
                      request->bytes[0] == MODBUS_FC_WRITE_MULTIPLE_REGISTERS;
    error_set(error, "it answered with exception %d (%s)%s", code, exception_words(code),
              lacks_fc16 ? "; if it knows only FC6, set writeFunction: 6" : "");
    return DEVICE_REFUSED;
}

void pdu_take_registers(const struct pdu *reply, uint16_t *registers)
{
    for (int at = 2; at < reply->size; at += 2)
        *registers++ = get_u16(reply->bytes + at);
}

int mbap_check(const uint8_t header[MBAP_SIZE], uint16_t transaction, int unit,
               const struct pdu *request, struct error *error)
{
    int length = get_u16(header + 4);
    if (!field_is("transaction id", get_u16(header), transaction, error) ||
        !field_is("protocol id", get_u16(header + 2), 0, error) ||
        (length != EXCEPTION_SIZE + 1 &&
         !field_is("length", length, pdu_reply_size(request) + 1, error)))
        return 0;
    if (unit == ANY_UNIT || header[6] == unit)
        return length - 1;
    error_set(error, MISFIT "the unit id is %d, not %d; if a gateway does that, set anyUnit: true",
              header[6], unit);
    return 0;
}
