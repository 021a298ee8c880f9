/* Faults that users of similar controllers have met, as far as the engine alone can show them. */
#include "config/paths.h"
#include "support/rig.h"

const char suite_name[] = "field faults";

START_TEST(started_with_no_sensor_or_plc_attached)
{
    rig_start_axis(AS_DAEMON, "startPosition: 0, " FOLLOWER, "");
    rig.silent = 1;
    rig_run(5000);
    assert_exactly(rig.axis->state, STATE_WAITING);
    assert_exactly(rig.axis->valid, 0);
}
END_TEST

START_TEST(the_machine_stands_at_0_3_at_start)
{
    rig_start_axis(AS_DAEMON, FOLLOWER, "");
    rig_write("x/run", 1);
    rig_push(5, 1000);
    assert_exactly(rig.axis->valid, 0);
    rig_write(REFERENCE, 0.3);
    rig_push(0, 1);
    assert_exactly(rig.axis->valid, 1);
    ck_assert(rig.setpoint->position == 0.3 && rig.actuator->position == 0.3);
}
END_TEST

static void write_slot(int slot, double value)
{
    rig_write(signal_path(rig.config, (struct signal_ref){0, slot}).text, value);
}

START_TEST(a_stopped_plc_keeps_writing_zeros)
{
    rig_start_running(ACTUATOR, "");
    rig_write(DEMAND, 0.4);
    rig_write(OFFSET, 0.2);
    rig_push(5, 1000);
    double position = rig.setpoint->position;
    rig.silent = 1;
    for (int slot = 0; slot < AXIS_INPUT_COUNT; slot++)
        write_slot(slot, 0);
    struct extremes seen = rig_run(2000);
    assert_exactly(rig.axis->state, STATE_IDLE);
    assert_near(seen.setpoint.velocity_step, 0.0625 / 100, 1e-9);
    assert_near(rig.setpoint->position, position + 0.0625 * 0.05, 1e-9);
    assert_near(rig.actuator->position, 0.4, 1e-9);
    assert_exactly(rig.model->mass, 4);
}
END_TEST

START_TEST(five_newtons_then_silence_with_the_socket_still_open)
{
    rig_start_running("", "");
    rig.silent = 1;
    ck_assert_double_lt(rig_push(5, 350).setpoint.velocity_step, 0.00125);
    assert_exactly(rig.axis->state, STATE_FAULTED);
    assert_exactly(rig.axis->fault, FAULT_STALE_INPUT);
    rig_command("x/clearFault");
    rig.silent = 0;
    assert_exactly(rig_run(1000).setpoint.position_step, 0);
    rig_command("x/clearFault");
    ck_assert(rig_run(10).setpoint.position_step > 0);
}
END_TEST

START_TEST(a_constant_force_with_the_heartbeat_advancing)
{
    rig_start_running("supervision: {oscillation: true}", "");
    assert_exactly(rig_push(5, 60000).warnings, 0);
    assert_exactly(rig.axis->state, STATE_RUNNING);
}
END_TEST

START_TEST(nan_infinity_or_1e38_on_any_input)
{
    static const double bad[] = {NAN, INFINITY, -INFINITY, 1e38, -1e38};
    for (int i = 0; i < COUNT_OF(bad); i++) {
        rig_start_running(ACTUATOR, "massCorrection: 0.1");
        rig_push(5, 100);
        double good = rig.engine->units[0].signals[_i];
        rig.silent = 1;
        write_slot(_i, bad[i]);
        struct extremes seen = rig_run(50);
        ck_assert(seen.warnings & axis_signal_table.at[_i].warning);
        ck_assert(seen.setpoint.position_step < 0.0625e-3 && seen.actuator.position_step == 0);

        rig.silent = 0;
        write_slot(_i, good);
        rig_run(2000);
        assert_near(rig.setpoint->velocity, 0.0625, 1e-12);
        assert_exactly(rig.axis->warnings, 0);
    }
}
END_TEST

enum remedy {
    WITH_RESET,
    WITH_TRACKING,
    WITH_NEITHER
};

START_TEST(disabled_moved_by_hand_and_enabled_again)
{
    rig_start_running(_i == WITH_TRACKING
                          ? "supervision: {maxFollowingError: 0.01, trackReference: true}"
                          : "supervision: {maxFollowingError: 0.01}",
                      "stiffnessLookup: 400, " SPEED_LIMIT);
    rig_write(SPRING, 1);
    rig_write(DISABLE, 1);
    for (int tick = 1; tick <= 1000; tick++) {
        rig_write(REFERENCE, tick / 10000.0);
        rig_tick();
    }
    if (_i == WITH_RESET)
        rig_command("x/reset");
    rig_write(DISABLE, 0);
    ck_assert(rig_run(1000).setpoint.position_step < 1e-15);
    assert_near(rig.setpoint->position, _i == WITH_NEITHER ? 0 : 0.1, 1e-12);
    assert_exactly(rig.axis->fault, _i == WITH_NEITHER ? FAULT_FOLLOWING_ERROR : FAULT_NONE);
}
END_TEST

START_TEST(damping_reloaded_from_80_to_8_under_a_push)
{
    rig_start_running("", "");
    rig_push(5, 1000);
    ck_assert(rig_set("x/admittance/dampingLookup", "8"));
    ck_assert_double_lt(rig_run(10).setpoint.velocity_step, 3e-5);
    rig_run(241);
    assert_near(rig.model->damping, 44, 1e-9);
    rig_run(10000);
    assert_near(rig.setpoint->velocity, 5.0 / 8, 1e-6);
}
END_TEST

START_TEST(pushed_into_a_position_limit_for_10_s_then_reversed)
{
    rig_start_running("", TRAVEL);
    rig_push(20, 10000);
    assert_exactly(rig.setpoint->position, 0.1);
    rig_push(-1, 1);
    ck_assert(rig.setpoint->position < 0.1 && rig.setpoint->velocity < 0);
}
END_TEST

START_TEST(ten_newtons_into_a_stiff_wall_through_5_ms_of_delay)
{
    rig_start_running("supervision: {oscillation: true}, world: {hand: 10, delay: 5ms, wall: "
                      "{position: 0.01, stiffness: 20000}}",
                      "");
    ck_assert_int_lt(rig_run_until(STATE_FAULTED), 2000);
    assert_exactly(rig.axis->fault, FAULT_OSCILLATION);
}
END_TEST

START_TEST(the_sensor_drifts_by_4_newtons_over_five_minutes)
{
    rig_start_running("", "measuredTorqueDeadZone: 0.5");
    for (int second = 1; second <= 300; second++)
        rig_push(4.0 * second / 300, 1000);
    assert_near(rig.setpoint->velocity, 0.05, 1e-6);
    rig_command("x/tare");
    struct motion_extremes seen = rig_run(2000).setpoint;
    ck_assert(seen.position_step <= 0.05e-3 && seen.velocity_step < 0.001);
    assert_near(rig.setpoint->velocity, 0, 1e-15);
}
END_TEST

START_TEST(the_daemon_is_frozen_for_50_ms)
{
    rig_start_running("", "");
    rig_push(5, 1000);
    rig.frame.lateness = 0.05;
    rig.frame.elapsed = 0.051;
    assert_near(rig_run(10).setpoint.position_step, 0.0625e-3, 1e-12);
    assert_exactly(rig.axis->state, STATE_RUNNING);
}
END_TEST

START_TEST(a_client_with_the_other_word_order)
{
    rig_start_running("", "");
    rig.frame.units[0].events = EVENT_WORD_ORDER;
    rig_push(-1.6e-23, 1);
    assert_warns(WORD_ORDER);
    ck_assert_ptr_nonnull(strstr(warning_texts[WARN_WORD_ORDER].words, "word order"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, nan_infinity_or_1e38_on_any_input, 0, AXIS_INPUT_COUNT);
    tcase_add_loop_test(tests, disabled_moved_by_hand_and_enabled_again, 0, WITH_NEITHER + 1);
    tcase_add_test(tests, started_with_no_sensor_or_plc_attached);
    tcase_add_test(tests, the_machine_stands_at_0_3_at_start);
    tcase_add_test(tests, a_stopped_plc_keeps_writing_zeros);
    tcase_add_test(tests, five_newtons_then_silence_with_the_socket_still_open);
    tcase_add_test(tests, a_constant_force_with_the_heartbeat_advancing);
    tcase_add_test(tests, damping_reloaded_from_80_to_8_under_a_push);
    tcase_add_test(tests, pushed_into_a_position_limit_for_10_s_then_reversed);
    tcase_add_test(tests, ten_newtons_into_a_stiff_wall_through_5_ms_of_delay);
    tcase_add_test(tests, the_sensor_drifts_by_4_newtons_over_five_minutes);
    tcase_add_test(tests, the_daemon_is_frozen_for_50_ms);
    tcase_add_test(tests, a_client_with_the_other_word_order);
}
