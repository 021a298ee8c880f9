/* payloadMass, slowPositive and slowNegative, and the parts of the world that rehearse them. */
#include "support/random.h"
#include "support/rig.h"

const char suite_name[] = "payload and slow";

#define PAYLOAD "x/payloadMass"
#define SLOW_UP "x/slowPositive"
#define SLOW_DOWN "x/slowNegative"

START_TEST(a_load_that_is_declared_before_the_start_moves_nothing)
{
    rig_start_axis(AS_DAEMON, _i & 1 ? "world: {load: 10}, gravity: 4" : "world: {load: 10}",
                   _i & 2 ? "useNegativeCoefficients: false" : "");
    rig_write(REFERENCE, 0);
    rig_write(PAYLOAD, 10);
    rig_write("x/run", 1);
    ck_assert_double_lt(rig_run(500).setpoint.position_step, 1e-15);
    assert_exactly(rig.axis->state, STATE_RUNNING);
    rig_write(PAYLOAD, 9);
    rig_run(3000);
    assert_near(rig.setpoint->velocity, (_i & 1 ? 4 : -9.81) / 80, 1e-9);
}
END_TEST

START_TEST(a_change_glides_and_can_be_interrupted)
{
    rig_start_running("retuneTime: 200ms", "");
    rig_push(0, 1);
    rig_write(PAYLOAD, 2);
    rig_run(100);
    assert_near(rig.model->sensed_force, 9.81, 1e-9);
    rig_write(PAYLOAD, 0);
    rig_run(100);
    assert_near(rig.model->sensed_force, 9.81 / 2, 1e-9);
    rig_run(101);
    assert_exactly(rig.model->sensed_force, 0);
    ck_assert(!engine_axis(rig.engine, 0)->contact.is_in_use);
}
END_TEST

START_TEST(a_tare_under_a_declared_load_outlasts_the_load)
{
    rig_start_running("", "");
    rig_write(FORCE, 3 - 5 * 9.81);
    rig_write(PAYLOAD, 5);
    rig_command("x/tare");
    rig_run(500);
    assert_near(rig_read("x/tareOffset"), 3, 1e-9);
    rig_set("x/sensor/offset", "1");
    rig_run(1000);
    assert_near(rig.model->sensed_force, 0, 1e-9);
    rig_write(PAYLOAD, 0);
    rig_push(3, 1000);
    assert_near(rig.model->sensed_force, 0, 1e-9);
}
END_TEST

START_TEST(bad_values_keep_the_last_good_ones)
{
    rig_start_running("", SPEED_LIMIT);
    rig_write(PAYLOAD, 5);
    rig_write(SLOW_UP, 0.8);
    rig_push(0, 1000);
    rig_write(PAYLOAD, -1);
    rig_write(SLOW_UP, 80);
    rig_run(1000);
    assert_near(rig.setpoint->velocity, 0.05, 1e-12);
    assert_warns(BAD_PAYLOAD);
    assert_warns(BAD_SLOW);
}
END_TEST

START_TEST(a_limit_switch_stops_one_way_as_a_stop_would)
{
    double side = _i & 1 ? -1 : 1;
    rig_start_running("", SPEED_LIMIT);
    const char *driver = _i & 2 ? JOG : FORCE, *slow = _i & 1 ? SLOW_DOWN : SLOW_UP;
    rig_write(driver, side * 100);
    rig_run(500);
    rig_write(slow, 1);
    assert_near(rig_run(100).setpoint.velocity_step, 0.0025, 1e-9);
    ck_assert_double_lt(rig_run(500).setpoint.position_step, 1e-15);
    rig_write(driver, -side * 100);
    rig_run(500);
    assert_exactly(rig.setpoint->velocity, -side * 0.25);
}
END_TEST

START_TEST(a_slow_axis_does_not_wait_for_the_ramp_and_a_freed_jog_does)
{
    rig_start_running("", SPEED_LIMIT);
    rig_write(JOG, 0.025);
    rig_run(10);
    rig_write(SLOW_UP, 1);
    rig_run(11);
    assert_exactly(rig.setpoint->velocity, 0);
    rig_write(SLOW_UP, 0);
    assert_near(rig_run(200).setpoint.velocity_step, 0.0025, 1e-9);
    assert_exactly(rig.setpoint->velocity, 0.025);
}
END_TEST

START_TEST(another_signal_can_drive_these_inputs)
{
    rig_start_axes(OFFLINE, "{name: x, admittance: {<<: *plain, " SPEED_LIMIT "}, "
                            "connect: {slowPositive: x/running}}");
    rig_push(10, 500);
    assert_exactly(rig.setpoint->velocity, 0);
}
END_TEST

/* x leaves its lane and comes back, for a limit that it never meets. */
START_TEST(changing_lanes_changes_no_bit_of_any_axis)
{
    static const char *const paths[] = {"x/admittance/outputPVA/position",
                                        "y/admittance/outputPVA/position"};
    double ends[2][2];
    for (int changes = 0; changes < 2; changes++) {
        struct random random = random_seeded(1);
        rig_start_axes(OFFLINE, "{name: x, admittance: {<<: *plain, " SPEED_LIMIT "}}, "
                                "{name: y, admittance: *plain}");
        for (int turn = 0; turn < 40; turn++) {
            rig_write(SLOW_UP, changes && turn % 2 ? 0.1 : 0);
            rig_write("y/admittance/measuredTorque", random_between(&random, -5, 5));
            rig_push(random_between(&random, -5, 5), 30);
            ck_assert_int_eq(engine_axis(rig.engine, 0)->contact.is_in_use, changes && turn % 2);
        }
        for (int axis = 0; axis < 2; axis++)
            ends[changes][axis] = rig_read(paths[axis]);
    }
    ck_assert(ends[0][0] == ends[1][0] && ends[0][1] == ends[1][1] && ends[0][1] != 0);
}
END_TEST

START_TEST(a_grip_leads_the_axis_and_lets_go)
{
    rig_start_axis(OFFLINE,
                   "world: {grip: {stiffness: 800, damping: 30, goal: {x: [0, 10], y: [0, 0.5]}, "
                   "firmness: {x: [4, 4.001], y: [1, 0]}}}",
                   "");
    rig_run(4000);
    assert_near(rig.setpoint->position, 0.2 - 80 * 0.05 / 800, 1e-6);
    rig_run(1000);
    ck_assert(rig.model->sensed_force == 0 && fabs(rig.setpoint->velocity) < 1e-9);
}
END_TEST

START_TEST(a_moving_wall_shoves_the_axis)
{
    rig_start_axis(
        OFFLINE,
        "world: {wall: {stiffness: 1000, damping: 50, motion: {x: [0, 10], y: [0, -0.5]}}}", "");
    rig_run(4000);
    assert_near(rig.setpoint->position, -0.2 + 80 * 0.05 / 1000, 1e-6);
}
END_TEST

START_TEST(a_client_can_drive_the_worlds_load)
{
    rig_start_axis(OFFLINE, "world: {load: {x: [0, 1], y: [0, 3], input: " OFFSET "}}", "");
    rig_write(OFFSET, 1);
    rig_run(2);
    assert_near(rig.model->sensed_force, -3 * 9.81, 1e-12);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_load_that_is_declared_before_the_start_moves_nothing, 0, 4);
    tcase_add_test(tests, a_change_glides_and_can_be_interrupted);
    tcase_add_test(tests, a_tare_under_a_declared_load_outlasts_the_load);
    tcase_add_test(tests, bad_values_keep_the_last_good_ones);
    tcase_add_loop_test(tests, a_limit_switch_stops_one_way_as_a_stop_would, 0, 4);
    tcase_add_test(tests, a_slow_axis_does_not_wait_for_the_ramp_and_a_freed_jog_does);
    tcase_add_test(tests, another_signal_can_drive_these_inputs);
    tcase_add_test(tests, changing_lanes_changes_no_bit_of_any_axis);
    tcase_add_test(tests, a_grip_leads_the_axis_and_lets_go);
    tcase_add_test(tests, a_moving_wall_shoves_the_axis);
    tcase_add_test(tests, a_client_can_drive_the_worlds_load);
}
