/* The Modbus service in virtual time: bytes in, bytes out, and ticks only when the test says so. */
#pragma once

#include "engine/axis/kind.h"
#include "engine/engine.h"
#include "rt/gather.h"
#include "support/suite.h"
#include "transport/modbus/service.h"

#define HELD_BACK "held"

struct modbus_rig {
    struct config *config;
    struct exchange *exchange;
    struct engine *engine;
    struct modbus_service *service;
    struct gather gather;
    struct tick_facts facts;
    int64_t now;
};

extern struct modbus_rig served;
/* The first two are connections from one host. The last may only read. */
extern struct modbus_peer plc, plc_again, rival, reader;

/* Axes x, with an admittance model, and y and z, with actuators; z has no source. */
void start_serving(const char *clock, const char *timeout);
void stop_serving(void);
void run_ticks(int count);
const struct axis_signals *served_axis(int index);
double tick_and_read_force(void);

bool connect_from(struct modbus_peer *peer, const char *text);
/* Gives the size of the reply's frame, or 0 if it is held back. */
int send_pdu(struct modbus_peer *peer, const uint8_t *pdu, int size, uint8_t *reply);
int from_hex(const char *text, uint8_t *bytes);
/* Both are PDUs in hexadecimal; or HELD_BACK is expected. */
void expect(struct modbus_peer *peer, const char *request, const char *expected);
void expect_echo(struct modbus_peer *peer, const char *request);
