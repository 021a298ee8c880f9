/* Request handling in virtual time: bytes in, bytes out, and ticks only when the test says so. */
#include <stdio.h>
#include <stdlib.h>

#include "config/load.h"
#include "engine/axis/kind.h"
#include "engine/engine.h"
#include "rt/gather.h"
#include "support/random.h"
#include "support/suite.h"
#include "transport/modbus/service.h"

const char suite_name[] = "modbus_service";

#define HELD_BACK "held"
#define FORCE_SLOT SLOT(in.admittance.measured_torque)

static struct {
    struct config *config;
    struct exchange *exchange;
    struct engine *engine;
    struct modbus_service *service;
    struct gather gather;
    struct tick_facts facts;
    int64_t now;
} bench;

/* The first two are connections from one host. */
static struct modbus_peer plc, plc_again, rival, reader;

static void tick(int count)
{
    while (count--) {
        gather_inputs(&bench.gather, bench.exchange, bench.config);
        bench.gather.frame.elapsed = 1e-3;
        engine_step(bench.engine, &bench.gather.frame);
        bench.facts.tick++;
        bench.facts.paces = bench.gather.paces;
        board_post(&bench.exchange->board, &bench.facts, bench.engine);
        bench.now += NS_PER_MS;
        bank_expire_partials(&bench.service->bank, bench.now);
    }
}

static bool connect_from(struct modbus_peer *peer, const char *text)
{
    struct in6_addr host;
    ck_assert(address_parse(text, &host));
    return peer_init(peer, &bench.config->modbus, &host);
}

static void start(const char *clock, const char *timeout)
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
    memset(&bench, 0, sizeof bench);
    bench.config = config_load(
        &(struct config_source){.name = "test", .text = yaml, .size = strlen(yaml)}, &error);
    ck_assert_msg(bench.config, "%s", error.text);
    bench.exchange = exchange_create(bench.config, &error);
    bench.service = modbus_service_create(bench.exchange);
    bench.engine = engine_create(&bench.config->engine, false);
    gather_init(&bench.gather, bench.config);
    ck_assert(connect_from(&plc, "127.0.0.1") && connect_from(&plc_again, "127.0.0.1") &&
              connect_from(&rival, "127.0.0.2") && connect_from(&reader, "127.0.0.9"));
    tick(1);
}

static void stop(void)
{
    modbus_service_destroy(bench.service);
    gather_free(&bench.gather);
    engine_destroy(bench.engine);
    exchange_destroy(bench.exchange);
    config_free(bench.config);
}

/* The frame is allocated to size, so that a sanitizer sees any read past it. */
static int send_pdu(struct modbus_peer *peer, const uint8_t *pdu, int size, uint8_t *reply)
{
    const uint8_t header[MBAP_SIZE] = {0x12, 0x34, 0, 0, 0, size + 1, 0xff};
    uint8_t *frame = malloc(MBAP_SIZE + size);
    memcpy(frame, header, MBAP_SIZE);
    memcpy(frame + MBAP_SIZE, pdu, size);
    int got = modbus_service_handle(bench.service, peer, frame, MBAP_SIZE + size, bench.now, reply);
    free(frame);
    if (got && (modbus_frame_size(reply, got) != got || memcmp(reply, header, 4) != 0 ||
                reply[MBAP_SIZE - 1] != 0xff || (reply[MBAP_SIZE] ^ pdu[0]) & 0x7f))
        ck_abort_msg("a malformed reply to function %d", pdu[0]);
    return got;
}

static int from_hex(const char *text, uint8_t *bytes)
{
    int size = 0;
    for (; *(text += strspn(text, " ")); text += 2)
        bytes[size++] = (uint8_t)strtoul((char[]){text[0], text[1], 0}, NULL, 16);
    return size;
}

/* Both are PDUs in hexadecimal. */
static void expect(struct modbus_peer *peer, const char *request, const char *expected)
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

static void expect_echo(struct modbus_peer *peer, const char *request)
{
    expect(peer, request, request);
}

static const struct axis_signals *axis(int index)
{
    return engine_axis(bench.engine, index)->signals;
}

static double used_force(void)
{
    tick(1);
    return bench.engine->units[0].signals[FORCE_SLOT];
}

START_TEST(frames_are_cut_by_their_header)
{
    static const struct {
        const char *bytes;
        int size;
    } cases[] = {{"0001 0000 00", 0},      {"0001 0000 0002 01", 0},
                 {"0001 0000 00fe 01", 0}, {"0001 0000 0002 01 07 ff", 8},
                 {"0001 0001 0002", -1},   {"0001 0000 0001", -1},
                 {"0001 0000 00ff", -1}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        uint8_t bytes[16];
        ck_assert_int_eq(modbus_frame_size(bytes, from_hex(cases[i].bytes, bytes)), cases[i].size);
    }
}
END_TEST

/* 1000 is 03e8, 1050 is 041a, 1100 is 044c, 1200 is 04b0, and the map ends at 0514. */
static const char *const refusals[][2] = {
    {"07", "87 01"},
    {"00", "80 01"},
    {"83 0000 0001", "83 01"},
    {"08 0001 0000", "88 01"},
    {"08 00", "88 03"},
    {"03 0000 0000", "83 03"},
    {"03 0000 007e", "83 03"},
    {"03 0000 0001 0000", "83 03"},
    {"04 0513 0002", "84 02"},
    {"03 ffff 007d", "83 02"},
    {"01 0000 07d1", "81 03"},
    {"02 002f 0002", "82 02"},
    {"05 0000 0001", "85 03"},
    {"05 0020 ff00", "85 02"},
    {"0f 0000 0009 01 ff", "8f 03"},
    {"06 03e8", "86 03"},
    {"06 0000 0001", "86 02"},
    {"06 0063 0001", "86 02"},
    {"06 006a 0001", "86 02"},
    {"06 00c8 0001", "86 02"},
    {"06 044b 0001", "86 02"},
    {"06 04b0 0001", "86 02"},
    {"10 03e8 0002 04 0001", "90 03"},
    {"10 03e8 0001 04 0001 0001", "90 03"},
    {"10 044b 0002 04 0001 0001", "90 02"},
    {"16 041a 0000 0001", "96 02"},
    {"17 0514 0001 03e8 0001 02 0001", "97 02"},
    {"17 041a 007e 03e8 0001 02 0001", "97 03"},
};

START_TEST(a_bad_request_gets_its_exception_and_changes_nothing)
{
    start("internal", "250ms");
    expect(&plc, refusals[_i][0], refusals[_i][1]);
    ck_assert_ptr_null(triple_buffer_take(&bench.exchange->modbus));
    stop();
}
END_TEST

START_TEST(the_header_and_unused_registers_read_as_documented)
{
    start("internal", "250ms");
    bench.facts = (struct tick_facts){
        .tick = 0x100020002, .missed = 7, .generation = 0x10005, .config_hash = 0xcafef00d};
    bench.exchange->reload_refused = true;
    tick(1);
    expect(&reader, "04 0000 000f",
           "04 1e 0001 0003 00020003 000003e8 00000007 0005 0002 42f6e979 cafef00d 0003");
    expect(&reader, "03 000b 0002", "03 04 e979 cafe");
    expect(&reader, "03 043a 0003", "03 06 00020003 0000");
    expect(&plc, "17 0410 0001 0410 0001 02 1234", "17 02 0000");
    expect_echo(&reader, "08 0000 abcdef");
    stop();
}
END_TEST

START_TEST(the_users_layout_shares_inputs_saturates_values_and_wraps_counters)
{
    start("internal", "250ms");
    expect(&plc, "10 0064 0009 12 0001 fffe 4014000000000000 aaaa bbbb fe0c", "10 0064 0009");
    bench.facts.tick = 0x1fffe;
    tick(1);
    expect(&plc, "03 03e8 0004", "03 08 0001 fffe 40a00000");
    expect(&plc, "03 0450 0002", "03 04 bf000000");
    expect(&plc, "03 00c8 0003", "03 06 ffff fffe 7fff");
    tick(1);
    expect(&plc, "03 00c8 0001", "03 02 0000");
    stop();
}
END_TEST

START_TEST(an_absent_models_force_does_not_starve_the_watchdog)
{
    start("internal", "250ms");
    expect(&plc, "10 044c 0004 08 0001 0001 7fc00000", "10 044c 0004");
    tick(1);
    ck_assert_double_eq(axis(1)->out.unit.state, STATE_RUNNING);
    stop();
}
END_TEST

START_TEST(coils_and_masks_change_single_bits_and_a_first_write_is_no_edge)
{
    start("internal", "250ms");
    const uint16_t *edges = bench.service->bank.inputs->ports[0].counts.edges;
    expect_echo(&plc, "05 0000 ff00");
    expect_echo(&plc, "16 03e8 ffbf 0040");
    expect_echo(&plc, "05 0005 ff00");
    expect(&plc, "03 03e8 0001", "03 02 0061");
    ck_assert_int_eq(edges[1] + edges[2], 0);

    expect(&plc, "0f 0005 000c 02 00 08", "0f 0005 000c");
    expect_echo(&plc, "05 0006 ff00");
    expect(&plc, "01 0000 0011", "01 03 41 00 01");
    ck_assert_int_eq(edges[2], 1);
    tick(1);
    expect(&plc, "02 0010 0002", "02 01 03");
    expect_echo(&plc, "06 03e9 0012");
    expect_echo(&plc, "16 03e9 00f2 0025");
    expect(&plc, "03 03e9 0001", "03 02 0017");
    stop();
}
END_TEST

START_TEST(a_value_takes_effect_only_when_whole)
{
    start("internal", "250ms");
    expect_echo(&plc, "06 03ea 4121");
    ck_assert_double_eq(used_force(), 0);
    expect(&plc, "03 03ea 0002", "03 04 41210000");
    expect_echo(&plc_again, "06 03eb 999a");
    ck_assert_double_eq(used_force(), 10.1F);

    expect(&plc, "10 0067 0003 06 0000 0000 0000", "10 0067 0003");
    ck_assert_double_eq(used_force(), 10.1F);
    expect_echo(&plc, "06 0066 4000");
    ck_assert_double_eq(used_force(), 2);
    stop();
}
END_TEST

START_TEST(a_half_that_is_only_ever_rewritten_is_a_fault_and_pairs_with_nothing)
{
    start("internal", "250ms");
    for (int i = 0; i < 252; i++) {
        ck_assert_double_eq(axis(0)->out.unit.fault, i <= 250 ? FAULT_NONE : FAULT_STALE_INPUT);
        expect(&plc, i % 2 ? "10 03e8 0002 04 0001 0001" : "10 03e8 0002 04 0001 0002",
               "10 03e8 0002");
        if (i < 250)
            expect_echo(&plc, "06 03ea 4121");
        tick(1);
    }
    ck_assert_double_eq(axis(0)->out.unit.fault_detail, HALF_WRITTEN_DETAIL);
    expect_echo(&plc, "06 03eb 999a");
    expect_echo(&plc, "06 03ea 40a0");
    ck_assert_double_eq(used_force(), 0);
    expect_echo(&plc, "06 03eb 0000");
    ck_assert_double_eq(used_force(), 5);
    stop();
}
END_TEST

START_TEST(the_rest_of_a_value_that_began_before_the_daemon_did_pairs_with_nothing)
{
    start("internal", "250ms");
    expect_echo(&plc, "06 03eb 999a");
    expect_echo(&plc, "06 03e9 0001");
    expect_echo(&plc, "06 03ea 40a0");
    ck_assert_double_eq(used_force(), 0);
    expect_echo(&plc, "06 03eb 0000");
    ck_assert_double_eq(used_force(), 5);
    tick(300);
    ck_assert_double_eq(used_force(), 5);
    stop();
}
END_TEST

START_TEST(halves_in_reverse_with_a_write_between_them_count_after_a_wait)
{
    start("internal", "250ms");
    expect_echo(&plc, "06 03eb 999a");
    expect_echo(&plc, "06 03e9 0001");
    expect_echo(&plc, "06 03ea 4121");
    tick(100);
    ck_assert_double_eq(used_force(), 10.1F);
    stop();
}
END_TEST

START_TEST(a_host_that_takes_over_inherits_no_input_and_no_edge)
{
    start("internal", "250ms");
    expect(&plc, "10 03e8 0004 08 0001 0001 40a0 0000", "10 03e8 0004");
    tick(500);
    ck_assert_double_eq(axis(0)->out.unit.state, STATE_FAULTED);
    expect(&rival, "10 03e8 0002 04 0021 0002", "10 03e8 0002");
    ck_assert_double_eq(used_force(), 0);
    ck_assert_double_eq(axis(0)->out.unit.state, STATE_FAULTED);
    stop();
}
END_TEST

START_TEST(only_listed_hosts_may_write_or_read)
{
    start("internal", "250ms");
    expect(&reader, "06 03e8 0001", "86 01");
    expect(&reader, "05 0000 ff00", "85 01");
    expect(&reader, "17 0000 0001 03e8 0001 02 0001", "97 01");
    ck_assert(!connect_from(&reader, "127.0.0.4") && !connect_from(&reader, "::1"));
    stop();
}
END_TEST

START_TEST(a_running_axis_never_changes_hands)
{
    start("internal", "250ms");
    expect_echo(&plc, "06 03e8 0001");
    expect_echo(&rival, "06 044c 0000");
    expect(&plc, "10 0064 0009 12 0000 0000 0000000000000000 0000 0000 0000", "90 06");
    while (axis(0)->out.unit.fault == FAULT_NONE) {
        expect(&rival, "06 03e9 0007", "86 06");
        ck_assert(access_is_in_control(&bench.service->access, &plc, bench.now));
        tick(1);
    }
    ck_assert(!access_is_in_control(&bench.service->access, &plc, bench.now));
    expect_echo(&rival, "06 03e9 0007");
    expect(&plc, "06 03e9 0008", "86 06");
    stop();
}
END_TEST

START_TEST(without_a_watchdog_another_host_can_only_stop_a_silent_hosts_axis)
{
    start("internal", "0");
    expect(&plc, "10 03e8 0003 06 0001 0001 4121", "10 03e8 0003");
    tick(999);
    expect(&rival, "06 03e8 0000", "86 06");
    tick(5000);
    expect(&rival, "06 03e8 0001", "86 06");
    expect(&rival, "05 0001 0000", "85 06");
    expect_echo(&rival, _i ? "05 0000 0000" : "06 0064 0000");
    /* The other host's half must not be completed. */
    expect_echo(&rival, "06 03eb 999a");
    ck_assert_double_eq(used_force(), 0);
    ck_assert_double_eq(axis(0)->out.unit.running + axis(0)->out.unit.fault, 0);
    stop();
}
END_TEST

START_TEST(a_pace_is_answered_by_its_own_tick_and_holds_back_only_writes_to_its_axes)
{
    start("input", "250ms");
    const char *first = "17 041b 0001 03e9 0003 06 0005 40a00000";
    const char *second = "17 041b 0001 03e9 0003 06 0006 40c00000";
    expect(&plc, first, HELD_BACK);
    expect(&plc, first, HELD_BACK);
    expect(&plc_again, second, HELD_BACK);
    expect(&reader, "03 0000 0001", "03 02 0001");
    expect_echo(&rival, "06 044d 0001");
    ck_assert_double_eq(used_force(), 5);
    expect(&plc_again, second, HELD_BACK);
    expect(&plc, first, "17 02 0005");

    /* A pace keeps its tick even if its client goes. */
    expect(&plc_again, second, HELD_BACK);
    modbus_service_forget(bench.service, &plc_again);
    expect(&plc, "10 03ea 0002 04 00000000", HELD_BACK);
    ck_assert_double_eq(used_force(), 6);
    expect(&plc, "10 03ea 0002 04 00000000", "10 03ea 0002");
    ck_assert_uint_eq(bench.facts.paces, 2);
    stop();
}
END_TEST

/* Leaves x faulted, with run, a force of 5 N and a mass factor of 2 that `plc` wrote. */
static void push_and_fall_silent(void)
{
    start("internal", "250ms");
    expect(&plc, "10 03fe 0002 04 40000000", "10 03fe 0002");
    expect(&plc, "10 03e8 0004 08 0001 0001 40a00000", "10 03e8 0004");
    tick(1000);
    ck_assert_double_eq(axis(0)->out.unit.state, STATE_FAULTED);
}

START_TEST(another_connection_inherits_constants_but_no_run_and_no_force)
{
    /* clearFault by coil, by mask in the block, and by mask in the user's layout. */
    static const char *const clearings[] = {"05 0005 ff00", "16 03e8 ffdf 0020",
                                            "16 0064 ffdf 0020"};
    push_and_fall_silent();
    if (_i % 2)
        modbus_service_forget(bench.service, &plc);
    double held = axis(0)->out.admittance.setpoint.position;
    expect_echo(&plc_again, clearings[_i / 2]);
    expect_echo(&plc_again, "06 03e9 0002");
    tick(100);
    ck_assert_double_eq(axis(0)->out.unit.state, STATE_IDLE);
    expect(&plc_again, "03 03e8 0004", "03 08 0020 0002 00000000");
    expect_echo(&plc_again, "05 0000 ff00");
    tick(100);
    ck_assert_double_eq(axis(0)->out.unit.state, STATE_RUNNING);
    ck_assert_double_eq(axis(0)->out.admittance.setpoint.position, held);
    ck_assert_double_eq(axis(0)->in.admittance.mass_factor, 2);
    stop();
}
END_TEST

START_TEST(a_mask_that_keeps_a_whole_register_does_not_revive_run)
{
    push_and_fall_silent();
    expect_echo(&plc_again, "16 006e ffff 0000");
    expect(&plc_again, "03 03e8 0001", "03 02 0000");
    stop();
}
END_TEST

START_TEST(a_connection_that_pauses_loses_nothing_and_neither_does_a_running_axis)
{
    push_and_fall_silent();
    expect(&plc_again, "03 03e8 0004", "03 08 0001 0001 40a00000");
    expect_echo(&plc_again, "06 044d 0001");
    expect_echo(&plc, "06 03e9 0002");
    expect_echo(&plc_again, "05 0005 ff00");
    for (int i = 0; i < 10; i++) {
        expect_echo(&plc_again, i % 2 ? "06 03e9 0003" : "06 03e9 0004");
        tick(100);
    }
    ck_assert_double_eq(axis(0)->out.unit.state, STATE_RUNNING);
    ck_assert_double_eq(used_force(), 5);
    stop();
}
END_TEST

START_TEST(a_stale_reference_gives_way_to_a_new_one_and_not_to_the_start_position)
{
    start("internal", "250ms");
    expect(&plc, "10 03f8 0002 04 3f000000", "10 03f8 0002");
    tick(251);
    expect_echo(&plc_again, "06 03e8 0001");
    tick(200);
    ck_assert_double_eq(axis(0)->out.unit.state, STATE_WAITING);
    expect(&plc_again, "10 03f8 0002 04 3e800000", "10 03f8 0002");
    tick(1);
    ck_assert_double_eq(axis(0)->out.admittance.setpoint.position, 0.25);
    stop();
}
END_TEST

START_TEST(a_doubtful_value_goes_with_its_connection)
{
    start("internal", "20ms");
    expect_echo(&plc, "06 03eb 999a");
    expect_echo(&plc, "06 03e9 0001");
    expect_echo(&plc, "06 03ea 4121");
    tick(50);
    expect_echo(&plc_again, "06 03e9 0002");
    tick(100);
    ck_assert_double_eq(used_force(), 0);
    stop();
}
END_TEST

START_TEST(a_late_write_is_served_only_to_a_running_axis_or_to_withdraw_run)
{
    start("internal", "250ms");
    expect_echo(&plc, "06 03e8 0001");
    tick(1);
    plc.request_age = 251 * NS_PER_MS;
    expect_echo(&plc, "06 03e9 0001");
    tick(1000);
    expect(&plc, "06 03e8 0021", "86 06");
    expect_echo(&plc, "06 03e8 0000");
    expect(&plc, "06 03e8 0010", "86 06");
    expect(&plc, "03 03e8 0001", "03 02 0000");
    plc.request_age = 250 * NS_PER_MS;
    expect_echo(&plc, "06 03e8 0010");
    stop();
}
END_TEST

/* Mostly well formed, so that it gets past the first checks. */
static int random_pdu(struct random *random, uint8_t *pdu)
{
    static const int functions[] = {1, 2, 3, 4, 5, 6, 8, 15, 16, 22, 23};
    static const int places[] = {0, 95, 195, 990, 1040, 1095, 1280, 65500};
    for (int i = 0; i < MODBUS_MAX_PDU_LENGTH; i++)
        pdu[i] = random_chance(random, 0.3) ? 0 : (uint8_t)random_bits(random);
    int function = functions[random_below(random, COUNT_OF(functions))], size = 1, count = 0;
    pdu[0] = random_chance(random, 0.02) ? pdu[0] : function;
    for (int ranges = function == 23 ? 2 : 1; ranges--; size += 4) {
        int first = places[random_below(random, COUNT_OF(places))] + random_below(random, 20);
        count = random_below(random, random_chance(random, 0.8) ? 8 : 122);
        memcpy(pdu + size, (uint8_t[]){first >> 8, first & 0xff, 0, count}, 4);
    }
    if (function == 15 || function == 16 || function == 23) {
        pdu[size] = function == 15 ? (count + 7) / 8 : 2 * count;
        size += 1 + pdu[size];
    }
    size += function == 22 ? 2 : 0;
    return random_chance(random, 0.05) ? 1 + random_below(random, MODBUS_MAX_PDU_LENGTH) : size;
}

START_TEST(any_request_gets_a_well_formed_reply_and_a_refused_one_changes_nothing)
{
    start("internal", "20ms");
    struct random random = random_seeded(4);
    struct modbus_peer *peers[] = {&plc, &plc_again, &rival, &reader};
    int served = 0;
    for (int i = 0; i < 30000; i++) {
        uint8_t pdu[MODBUS_MAX_PDU_LENGTH], reply[MAX_FRAME_SIZE];
        unsigned before = bench.exchange->modbus.writing;
        int size = random_pdu(&random, pdu);
        if (!send_pdu(peers[random_below(&random, COUNT_OF(peers))], pdu, size, reply))
            ck_abort_msg("request %d was held", i);
        bool refused = reply[MBAP_SIZE] & 0x80;
        if (refused && bench.exchange->modbus.writing != before)
            ck_abort_msg("request %d was refused, but reached the tick", i);
        served += !refused;
        tick(random_below(&random, 3));
    }
    ck_assert_int_gt(served, 3000);
    stop();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, frames_are_cut_by_their_header);
    tcase_add_loop_test(tests, a_bad_request_gets_its_exception_and_changes_nothing, 0,
                        COUNT_OF(refusals));
    tcase_add_test(tests, the_header_and_unused_registers_read_as_documented);
    tcase_add_test(tests, the_users_layout_shares_inputs_saturates_values_and_wraps_counters);
    tcase_add_test(tests, an_absent_models_force_does_not_starve_the_watchdog);
    tcase_add_test(tests, coils_and_masks_change_single_bits_and_a_first_write_is_no_edge);
    tcase_add_test(tests, a_value_takes_effect_only_when_whole);
    tcase_add_test(tests, a_half_that_is_only_ever_rewritten_is_a_fault_and_pairs_with_nothing);
    tcase_add_test(tests, the_rest_of_a_value_that_began_before_the_daemon_did_pairs_with_nothing);
    tcase_add_test(tests, halves_in_reverse_with_a_write_between_them_count_after_a_wait);
    tcase_add_test(tests, a_host_that_takes_over_inherits_no_input_and_no_edge);
    tcase_add_test(tests, only_listed_hosts_may_write_or_read);
    tcase_add_test(tests, a_running_axis_never_changes_hands);
    tcase_add_loop_test(tests, without_a_watchdog_another_host_can_only_stop_a_silent_hosts_axis, 0,
                        2);
    tcase_add_test(tests,
                   a_pace_is_answered_by_its_own_tick_and_holds_back_only_writes_to_its_axes);
    tcase_add_loop_test(tests, another_connection_inherits_constants_but_no_run_and_no_force, 0, 6);
    tcase_add_test(tests, a_mask_that_keeps_a_whole_register_does_not_revive_run);
    tcase_add_test(tests, a_connection_that_pauses_loses_nothing_and_neither_does_a_running_axis);
    tcase_add_test(tests, a_stale_reference_gives_way_to_a_new_one_and_not_to_the_start_position);
    tcase_add_test(tests, a_doubtful_value_goes_with_its_connection);
    tcase_add_test(tests, a_late_write_is_served_only_to_a_running_axis_or_to_withdraw_run);
    tcase_add_test(tests, any_request_gets_a_well_formed_reply_and_a_refused_one_changes_nothing);
}
