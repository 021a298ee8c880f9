#include "support/modbus_rig.h"

#include <stdio.h>
#include <stdlib.h>

#include "config/load.h"

struct modbus_rig served;
struct modbus_peer plc, plc_again, rival, reader;

void run_ticks(int count)
{
    while (count--) {
        gather_inputs(&served.gather, served.exchange, served.config);
        served.gather.frame.elapsed = 1e-3;
        engine_step(served.engine, &served.gather.frame);
        served.facts.tick++;
        served.facts.paces = served.gather.paces;
        board_post(&served.exchange->board, &served.facts, served.engine);
        served.now += NS_PER_MS;
        bank_expire_partials(&served.service->bank, served.now);
    }
}

bool connect_from(struct modbus_peer *peer, const char *text)
{
    struct in6_addr host;
    ck_assert(address_parse(text, &host));
    return peer_init(peer, &served.config->modbus, &host);
}

void start_serving(const char *clock, const char *timeout)
{
    char yaml[2048];
    snprintf(yaml, sizeof yaml,
             "{version: 1, period: 1ms, clock: %s, modbus: {allowWrite: [127.0.0.0/30],"
             " allowRead: [127.0.0.9], registers: ["
             "  {signal: x/control, address: 100}, {signal: x/heartbeat, type: int16},"
             "  {signal: x/admittance/measuredTorque, type: float64},"
             "  {signal: y/actuator/demand, address: 108, type: int16, scale: 0.001},"
             "  {signal: x/run, address: 110, type: uint16},"
             "  {signal: x/tick, address: 200, type: uint16}, {signal: x/heartbeatEcho},"
             "  {signal: x/admittance/massCoefficient, type: int16, scale: 1e-4}]},"
             " axes: [{name: x, startPosition: 0, watchdog: {timeout: %s}, admittance: {"
             "   massLookup: 2, dampingLookup: 40,"
             "   velocityIntegrator: {outputMin: -1, outputMax: 1}}},"
             "  {name: y, actuator: &a {wn_fin: 150, z_fin: 0.7, fin_min: -1, fin_max: 1}},"
             "  {name: z, source: none, actuator: *a}]}",
             clock, timeout);
    struct error error = {""};
    memset(&served, 0, sizeof served);
    served.config = config_load(
        &(struct config_source){.name = "test", .text = yaml, .size = strlen(yaml)}, &error);
    ck_assert_msg(served.config, "%s", error.text);
    served.exchange = exchange_create(served.config, &error);
    served.service = modbus_service_create(served.exchange);
    served.engine = engine_create(&served.config->engine, false);
    gather_init(&served.gather, served.config);
    ck_assert(connect_from(&plc, "127.0.0.1") && connect_from(&plc_again, "127.0.0.1") &&
              connect_from(&rival, "127.0.0.2") && connect_from(&reader, "127.0.0.9"));
    run_ticks(1);
}

void stop_serving(void)
{
    modbus_service_destroy(served.service);
    gather_free(&served.gather);
    engine_destroy(served.engine);
    exchange_destroy(served.exchange);
    config_free(served.config);
}

/* The frame is allocated to size, so that a sanitizer sees any read past it. */
int send_pdu(struct modbus_peer *peer, const uint8_t *pdu, int size, uint8_t *reply)
{
    const uint8_t header[MBAP_SIZE] = {0x12, 0x34, 0, 0, 0, size + 1, 0xff};
    uint8_t *frame = malloc(MBAP_SIZE + size);
    memcpy(frame, header, MBAP_SIZE);
    memcpy(frame + MBAP_SIZE, pdu, size);
    int got =
        modbus_service_handle(served.service, peer, frame, MBAP_SIZE + size, served.now, reply);
    free(frame);
    if (got && (modbus_frame_size(reply, got) != got || memcmp(reply, header, 4) != 0 ||
                reply[MBAP_SIZE - 1] != 0xff || (reply[MBAP_SIZE] ^ pdu[0]) & 0x7f))
        ck_abort_msg("a malformed reply to function %d", pdu[0]);
    return got;
}

int from_hex(const char *text, uint8_t *bytes)
{
    int size = 0;
    for (; *(text += strspn(text, " ")); text += 2)
        bytes[size++] = (uint8_t)strtoul((char[]){text[0], text[1], 0}, NULL, 16);
    return size;
}

void expect(struct modbus_peer *peer, const char *request, const char *expected)
{
    uint8_t pdu[MAX_FRAME_SIZE] = {0}, reply[MAX_FRAME_SIZE];
    int got = send_pdu(peer, pdu, from_hex(request, pdu), reply);
    char text[2 * MAX_FRAME_SIZE] = HELD_BACK;
    for (int i = MBAP_SIZE; i < got; i++)
        snprintf(text + 2 * (i - MBAP_SIZE), 3, "%02x", reply[i]);
    bool matches = strcmp(expected, HELD_BACK) == 0
                       ? got == 0
                       : got == MBAP_SIZE + from_hex(expected, pdu) &&
                             memcmp(reply + MBAP_SIZE, pdu, got - MBAP_SIZE) == 0;
    ck_assert_msg(matches, "%s gave %s, not %s", request, text, expected);
}

void expect_echo(struct modbus_peer *peer, const char *request)
{
    expect(peer, request, request);
}

const struct axis_signals *served_axis(int index)
{
    return engine_axis(served.engine, index)->signals;
}

double tick_and_read_force(void)
{
    run_ticks(1);
    return served.engine->units[0].signals[SLOT(in.admittance.measured_torque)];
}
