/* Which Modbus client controls an axis, and what is left of the inputs of one that fell silent. */
#include "support/modbus_rig.h"

const char suite_name[] = "modbus_control";

START_TEST(a_host_that_takes_over_inherits_no_input_and_no_edge)
{
    start_serving("internal", "250ms");
    expect(&plc, "10 03e8 0004 08 0001 0001 40a0 0000", "10 03e8 0004");
    run_ticks(500);
    ck_assert_double_eq(served_axis(0)->out.unit.state, STATE_FAULTED);
    expect(&rival, "10 03e8 0002 04 0021 0002", "10 03e8 0002");
    ck_assert_double_eq(tick_and_read_force(), 0);
    ck_assert_double_eq(served_axis(0)->out.unit.state, STATE_FAULTED);
    stop_serving();
}
END_TEST

START_TEST(only_listed_hosts_may_write_or_read)
{
    start_serving("internal", "250ms");
    expect(&reader, "06 03e8 0001", "86 01");
    expect(&reader, "05 0000 ff00", "85 01");
    expect(&reader, "17 0000 0001 03e8 0001 02 0001", "97 01");
    ck_assert(!connect_from(&reader, "127.0.0.4") && !connect_from(&reader, "::1"));
    stop_serving();
}
END_TEST

START_TEST(a_running_axis_never_changes_hands)
{
    start_serving("internal", "250ms");
    expect_echo(&plc, "06 03e8 0001");
    expect_echo(&rival, "06 044c 0000");
    expect(&plc, "10 0064 0009 12 0000 0000 0000000000000000 0000 0000 0000", "90 06");
    while (served_axis(0)->out.unit.fault == FAULT_NONE) {
        expect(&rival, "06 03e9 0007", "86 06");
        ck_assert(access_is_in_control(&served.service->access, &plc, served.now));
        run_ticks(1);
    }
    ck_assert(!access_is_in_control(&served.service->access, &plc, served.now));
    expect_echo(&rival, "06 03e9 0007");
    expect(&plc, "06 03e9 0008", "86 06");
    stop_serving();
}
END_TEST

START_TEST(without_a_watchdog_another_host_can_only_stop_a_silent_hosts_axis)
{
    start_serving("internal", "0");
    expect(&plc, "10 03e8 0003 06 0001 0001 4121", "10 03e8 0003");
    run_ticks(999);
    expect(&rival, "06 03e8 0000", "86 06");
    run_ticks(5000);
    expect(&rival, "06 03e8 0001", "86 06");
    expect(&rival, "05 0001 0000", "85 06");
    expect_echo(&rival, _i ? "05 0000 0000" : "06 0064 0000");
    /* The other host's half must not be completed. */
    expect_echo(&rival, "06 03eb 999a");
    ck_assert_double_eq(tick_and_read_force(), 0);
    ck_assert_double_eq(served_axis(0)->out.unit.running + served_axis(0)->out.unit.fault, 0);
    stop_serving();
}
END_TEST

/* Leaves x faulted, with run, a force of 5 N and a mass factor of 2 that `plc` wrote. */
static void push_and_fall_silent(void)
{
    start_serving("internal", "250ms");
    expect(&plc, "10 03fe 0002 04 40000000", "10 03fe 0002");
    expect(&plc, "10 03e8 0004 08 0001 0001 40a00000", "10 03e8 0004");
    run_ticks(1000);
    ck_assert_double_eq(served_axis(0)->out.unit.state, STATE_FAULTED);
}

START_TEST(another_connection_inherits_constants_but_no_run_and_no_force)
{
    /* clearFault by coil, by mask in the block, and by mask in the user's layout. */
    static const char *const clearings[] = {"05 0005 ff00", "16 03e8 ffdf 0020",
                                            "16 0064 ffdf 0020"};
    push_and_fall_silent();
    if (_i % 2)
        modbus_service_forget(served.service, &plc);
    double held = served_axis(0)->out.admittance.setpoint.position;
    expect_echo(&plc_again, clearings[_i / 2]);
    expect_echo(&plc_again, "06 03e9 0002");
    run_ticks(100);
    ck_assert_double_eq(served_axis(0)->out.unit.state, STATE_IDLE);
    expect(&plc_again, "03 03e8 0004", "03 08 0020 0002 00000000");
    expect_echo(&plc_again, "05 0000 ff00");
    run_ticks(100);
    ck_assert_double_eq(served_axis(0)->out.unit.state, STATE_RUNNING);
    ck_assert_double_eq(served_axis(0)->out.admittance.setpoint.position, held);
    ck_assert_double_eq(served_axis(0)->in.admittance.mass_factor, 2);
    stop_serving();
}
END_TEST

START_TEST(a_mask_that_keeps_a_whole_register_does_not_revive_run)
{
    push_and_fall_silent();
    expect_echo(&plc_again, "16 006e ffff 0000");
    expect(&plc_again, "03 03e8 0001", "03 02 0000");
    stop_serving();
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
        run_ticks(100);
    }
    ck_assert_double_eq(served_axis(0)->out.unit.state, STATE_RUNNING);
    ck_assert_double_eq(tick_and_read_force(), 5);
    stop_serving();
}
END_TEST

START_TEST(a_stale_reference_gives_way_to_a_new_one_and_not_to_the_start_position)
{
    start_serving("internal", "250ms");
    expect(&plc, "10 03f8 0002 04 3f000000", "10 03f8 0002");
    run_ticks(251);
    expect_echo(&plc_again, "06 03e8 0001");
    run_ticks(200);
    ck_assert_double_eq(served_axis(0)->out.unit.state, STATE_WAITING);
    expect(&plc_again, "10 03f8 0002 04 3e800000", "10 03f8 0002");
    run_ticks(1);
    ck_assert_double_eq(served_axis(0)->out.admittance.setpoint.position, 0.25);
    stop_serving();
}
END_TEST

START_TEST(a_doubtful_value_goes_with_its_connection)
{
    start_serving("internal", "20ms");
    expect_echo(&plc, "06 03eb 999a");
    expect_echo(&plc, "06 03e9 0001");
    expect_echo(&plc, "06 03ea 4121");
    run_ticks(50);
    expect_echo(&plc_again, "06 03e9 0002");
    run_ticks(100);
    ck_assert_double_eq(tick_and_read_force(), 0);
    stop_serving();
}
END_TEST

START_TEST(a_late_write_is_served_only_to_a_running_axis_or_to_withdraw_run)
{
    start_serving("internal", "250ms");
    expect_echo(&plc, "06 03e8 0001");
    run_ticks(1);
    plc.request_age = 251 * NS_PER_MS;
    expect_echo(&plc, "06 03e9 0001");
    run_ticks(1000);
    expect(&plc, "06 03e8 0021", "86 06");
    expect_echo(&plc, "06 03e8 0000");
    expect(&plc, "06 03e8 0010", "86 06");
    expect(&plc, "03 03e8 0001", "03 02 0000");
    plc.request_age = 250 * NS_PER_MS;
    expect_echo(&plc, "06 03e8 0010");
    stop_serving();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_host_that_takes_over_inherits_no_input_and_no_edge);
    tcase_add_test(tests, only_listed_hosts_may_write_or_read);
    tcase_add_test(tests, a_running_axis_never_changes_hands);
    tcase_add_loop_test(tests, without_a_watchdog_another_host_can_only_stop_a_silent_hosts_axis, 0,
                        2);
    tcase_add_loop_test(tests, another_connection_inherits_constants_but_no_run_and_no_force, 0, 6);
    tcase_add_test(tests, a_mask_that_keeps_a_whole_register_does_not_revive_run);
    tcase_add_test(tests, a_connection_that_pauses_loses_nothing_and_neither_does_a_running_axis);
    tcase_add_test(tests, a_stale_reference_gives_way_to_a_new_one_and_not_to_the_start_position);
    tcase_add_test(tests, a_doubtful_value_goes_with_its_connection);
    tcase_add_test(tests, a_late_write_is_served_only_to_a_running_axis_or_to_withdraw_run);
}
