/*
 * A Modbus client's requests, and the check of each field of their replies. Pure. libmodbus's own
 * check lets a wrong unit id, protocol id, length or echo pass, and knows only 11 exceptions.
 */
#pragma once

#include <modbus/modbus.h>

#include "transport/device/driver.h"

#define MBAP_SIZE 7
#define ANY_UNIT (-1)
#define MISFIT "its reply does not fit the request: "

/* A function code and its data. */
struct pdu {
    int size;
    uint8_t bytes[MODBUS_MAX_PDU_LENGTH];
};

struct pdu pdu_to_read(enum register_table table, int address, int count);
struct pdu pdu_to_write(int address, int count, const uint16_t *registers);
struct pdu pdu_to_write_one(int address, uint16_t value);

/* Of a reply that is no exception. */
int pdu_reply_size(const struct pdu *request);

/* DEVICE_REFUSED for an exception, whose code is then reply->bytes[1]; DEVICE_LOST for a misfit. */
enum device_outcome pdu_check_reply(const struct pdu *request, const struct pdu *reply,
                                    struct error *error);

/* Of a read whose reply has passed the check. */
void pdu_take_registers(const struct pdu *reply, uint16_t *registers);

/* Gives the size of the PDU that follows a reply's header, or 0 if the header does not fit. */
int mbap_check(const uint8_t header[MBAP_SIZE], uint16_t transaction, int unit,
               const struct pdu *request, struct error *error);
