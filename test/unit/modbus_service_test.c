/* What a Modbus request does to the registers, and how it is answered. */
#include "support/modbus_rig.h"
#include "support/random.h"

const char suite_name[] = "modbus_service";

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
    start_serving("internal", "250ms");
    expect(&plc, refusals[_i][0], refusals[_i][1]);
    ck_assert_ptr_null(triple_buffer_take(&served.exchange->modbus));
    stop_serving();
}
END_TEST

START_TEST(the_header_and_unused_registers_read_as_documented)
{
    start_serving("internal", "250ms");
    served.facts = (struct tick_facts){
        .tick = 0x100020002, .missed = 7, .generation = 0x10005, .config_hash = 0xcafef00d};
    served.exchange->reload_refused = true;
    run_ticks(1);
    expect(&reader, "04 0000 000f",
           "04 1e 0001 0003 00020003 000003e8 00000007 0005 0002 42f6e979 cafef00d 0003");
    expect(&reader, "03 000b 0002", "03 04 e979 cafe");
    expect(&reader, "03 043a 0003", "03 06 00020003 0000");
    expect(&plc, "17 0410 0001 0410 0001 02 1234", "17 02 0000");
    expect_echo(&reader, "08 0000 abcdef");
    stop_serving();
}
END_TEST

START_TEST(the_users_layout_shares_inputs_saturates_values_and_wraps_counters)
{
    start_serving("internal", "250ms");
    expect(&plc, "10 0064 0009 12 0001 fffe 4014000000000000 aaaa bbbb fe0c", "10 0064 0009");
    served.facts.tick = 0x1fffe;
    run_ticks(1);
    expect(&plc, "03 03e8 0004", "03 08 0001 fffe 40a00000");
    expect(&plc, "03 0450 0002", "03 04 bf000000");
    expect(&plc, "03 00c8 0003", "03 06 ffff fffe 7fff");
    run_ticks(1);
    expect(&plc, "03 00c8 0001", "03 02 0000");
    stop_serving();
}
END_TEST

START_TEST(an_absent_models_force_does_not_starve_the_watchdog)
{
    start_serving("internal", "250ms");
    expect(&plc, "10 044c 0004 08 0001 0001 7fc00000", "10 044c 0004");
    run_ticks(1);
    ck_assert_double_eq(served_axis(1)->out.unit.state, STATE_RUNNING);
    stop_serving();
}
END_TEST

START_TEST(coils_and_masks_change_single_bits_and_a_first_write_is_no_edge)
{
    start_serving("internal", "250ms");
    const uint16_t *edges = served.service->bank.inputs->ports[0].counts.edges;
    expect_echo(&plc, "05 0000 ff00");
    expect_echo(&plc, "16 03e8 ffbf 0040");
    expect_echo(&plc, "05 0005 ff00");
    expect(&plc, "03 03e8 0001", "03 02 0061");
    ck_assert_int_eq(edges[1] + edges[2], 0);

    expect(&plc, "0f 0005 000c 02 00 08", "0f 0005 000c");
    expect_echo(&plc, "05 0006 ff00");
    expect(&plc, "01 0000 0011", "01 03 41 00 01");
    ck_assert_int_eq(edges[2], 1);
    run_ticks(1);
    expect(&plc, "02 0010 0002", "02 01 03");
    expect_echo(&plc, "06 03e9 0012");
    expect_echo(&plc, "16 03e9 00f2 0025");
    expect(&plc, "03 03e9 0001", "03 02 0017");
    stop_serving();
}
END_TEST

START_TEST(a_value_takes_effect_only_when_whole)
{
    start_serving("internal", "250ms");
    expect_echo(&plc, "06 03ea 4121");
    ck_assert_double_eq(tick_and_read_force(), 0);
    expect(&plc, "03 03ea 0002", "03 04 41210000");
    expect_echo(&plc_again, "06 03eb 999a");
    ck_assert_double_eq(tick_and_read_force(), 10.1F);

    expect(&plc, "10 0067 0003 06 0000 0000 0000", "10 0067 0003");
    ck_assert_double_eq(tick_and_read_force(), 10.1F);
    expect_echo(&plc, "06 0066 4000");
    ck_assert_double_eq(tick_and_read_force(), 2);
    stop_serving();
}
END_TEST

START_TEST(a_half_that_is_only_ever_rewritten_is_a_fault_and_pairs_with_nothing)
{
    start_serving("internal", "250ms");
    for (int i = 0; i < 252; i++) {
        ck_assert_double_eq(served_axis(0)->out.unit.fault,
                            i <= 250 ? FAULT_NONE : FAULT_STALE_INPUT);
        expect(&plc, i % 2 ? "10 03e8 0002 04 0001 0001" : "10 03e8 0002 04 0001 0002",
               "10 03e8 0002");
        if (i < 250)
            expect_echo(&plc, "06 03ea 4121");
        run_ticks(1);
    }
    ck_assert_double_eq(served_axis(0)->out.unit.fault_detail, HALF_WRITTEN_DETAIL);
    expect_echo(&plc, "06 03eb 999a");
    expect_echo(&plc, "06 03ea 40a0");
    ck_assert_double_eq(tick_and_read_force(), 0);
    expect_echo(&plc, "06 03eb 0000");
    ck_assert_double_eq(tick_and_read_force(), 5);
    stop_serving();
}
END_TEST

START_TEST(the_rest_of_a_value_that_began_before_the_daemon_did_pairs_with_nothing)
{
    start_serving("internal", "250ms");
    expect_echo(&plc, "06 03eb 999a");
    expect_echo(&plc, "06 03e9 0001");
    expect_echo(&plc, "06 03ea 40a0");
    ck_assert_double_eq(tick_and_read_force(), 0);
    expect_echo(&plc, "06 03eb 0000");
    ck_assert_double_eq(tick_and_read_force(), 5);
    run_ticks(300);
    ck_assert_double_eq(tick_and_read_force(), 5);
    stop_serving();
}
END_TEST

START_TEST(halves_in_reverse_with_a_write_between_them_count_after_a_wait)
{
    start_serving("internal", "250ms");
    expect_echo(&plc, "06 03eb 999a");
    expect_echo(&plc, "06 03e9 0001");
    expect_echo(&plc, "06 03ea 4121");
    run_ticks(100);
    ck_assert_double_eq(tick_and_read_force(), 10.1F);
    stop_serving();
}
END_TEST

START_TEST(a_pace_is_answered_by_its_own_tick_and_holds_back_only_writes_to_its_axes)
{
    start_serving("input", "250ms");
    const char *first = "17 041b 0001 03e9 0003 06 0005 40a00000";
    const char *second = "17 041b 0001 03e9 0003 06 0006 40c00000";
    expect(&plc, first, HELD_BACK);
    expect(&plc, first, HELD_BACK);
    expect(&plc_again, second, HELD_BACK);
    expect(&reader, "03 0000 0001", "03 02 0001");
    expect_echo(&rival, "06 044d 0001");
    ck_assert_double_eq(tick_and_read_force(), 5);
    expect(&plc_again, second, HELD_BACK);
    expect(&plc, first, "17 02 0005");

    /* A pace keeps its tick even if its client goes. */
    expect(&plc_again, second, HELD_BACK);
    modbus_service_forget(served.service, &plc_again);
    expect(&plc, "10 03ea 0002 04 00000000", HELD_BACK);
    ck_assert_double_eq(tick_and_read_force(), 6);
    expect(&plc, "10 03ea 0002 04 00000000", "10 03ea 0002");
    ck_assert_uint_eq(served.facts.paces, 2);
    stop_serving();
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
    start_serving("internal", "20ms");
    struct random random = random_seeded(4);
    struct modbus_peer *peers[] = {&plc, &plc_again, &rival, &reader};
    int accepted = 0;
    for (int i = 0; i < 30000; i++) {
        uint8_t pdu[MODBUS_MAX_PDU_LENGTH], reply[MAX_FRAME_SIZE];
        unsigned before = served.exchange->modbus.writing;
        int size = random_pdu(&random, pdu);
        if (!send_pdu(peers[random_below(&random, COUNT_OF(peers))], pdu, size, reply))
            ck_abort_msg("request %d was held", i);
        bool refused = reply[MBAP_SIZE] & 0x80;
        if (refused && served.exchange->modbus.writing != before)
            ck_abort_msg("request %d was refused, but reached the tick", i);
        accepted += !refused;
        run_ticks(random_below(&random, 3));
    }
    ck_assert_int_gt(accepted, 3000);
    stop_serving();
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
    tcase_add_test(tests,
                   a_pace_is_answered_by_its_own_tick_and_holds_back_only_writes_to_its_axes);
    tcase_add_test(tests, any_request_gets_a_well_formed_reply_and_a_refused_one_changes_nothing);
}
