/* Two bytes that choose a request, then a device's reply with its MBAP header. */
#include "fuzz/fuzzing.h"
#include "transport/device/modbus/message.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 2 + MBAP_SIZE)
        return 0;
    uint16_t registers[MODBUS_MAX_READ_REGISTERS] = {0};
    int kind = data[0] % 3, count = 1 + data[1] % MODBUS_MAX_WRITE_REGISTERS;
    struct pdu request = kind == 0   ? pdu_to_read(TABLE_HOLDING, 0, count)
                         : kind == 1 ? pdu_to_write(0, count, registers)
                                     : pdu_to_write_one(0, 0);
    struct error error;
    int announced = mbap_check(data + 2, 1, data[0] & 0x80 ? ANY_UNIT : 1, &request, &error);
    PROMISE(announced == 0 || announced == 2 || announced == pdu_reply_size(&request));

    /* Of any size, as on a serial line. */
    struct pdu reply = {.size = (int)lesser((double)(size - 2 - MBAP_SIZE), sizeof reply.bytes)};
    memcpy(reply.bytes, data + 2 + MBAP_SIZE, reply.size);
    if (pdu_check_reply(&request, &reply, &error) != DEVICE_DONE)
        return 0;
    PROMISE(reply.size == pdu_reply_size(&request));
    if (kind == 0)
        pdu_take_registers(&reply, registers);
    else
        PROMISE(memcmp(reply.bytes, request.bytes, reply.size) == 0);
    return 0;
}
