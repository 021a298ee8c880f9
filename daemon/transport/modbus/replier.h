/*
 * Replies, most of them by libmodbus. It can only write to a socket, and loses half a frame if that
 * is full, so it writes into a private pair and the caller sends the result from its own buffer.
 */
#pragma once

#include "base/error.h"
#include "transport/modbus/frame.h"

struct modbus_replier {
    modbus_t *context;
    int pair[2];
    /* The caller puts what a request reads here, from index 0. */
    uint16_t registers[MODBUS_MAX_READ_REGISTERS];
    uint8_t bits[MODBUS_MAX_READ_BITS];
};

bool replier_open(struct modbus_replier *replier, struct error *error);
void replier_close(struct modbus_replier *replier);

/* Both fill up to MAX_FRAME_SIZE bytes and return their number, or -1 if the system fails. */
int replier_answer(struct modbus_replier *replier, const struct modbus_request *request,
                   uint8_t *reply);
int replier_refuse(struct modbus_replier *replier, const struct modbus_request *request,
                   int exception, uint8_t *reply);
