/* Starts, tares and resets: nothing moves that nobody has asked to. */
#include "support/rig.h"

const char suite_name[] = "start";

#define GUARDED "supervision: {guardedStart: true}"
#define SENSED "x/admittance/sensedForce"

static void set_run(double level)
{
    rig_write("x/run", level);
    rig_tick();
}

static void start_guarded(const char *axis_keys, double reference)
{
    rig_start_axes(AS_DAEMON,
                   "{name: x, admittance: {<<: *plain, stiffnessLookup: 400}, " GUARDED ", %s}",
                   axis_keys);
    rig_write(REFERENCE, reference);
    set_run(0);
    set_run(1);
    assert_exactly(rig.axis->state, STATE_RUNNING);
}

static void assert_refused(const char *command, enum unit_command event, enum refusal why)
{
    rig.frame.units[0].events = EVENT_BY_OPERATOR;
    rig.frame.units[0].commands = BIT(event);
    rig_tick();
    ck_assert_msg(rig.engine->units[0].refusals[event] == why, "%s", command);
}

START_TEST(guarded_run_needs_an_edge_after_the_start_and_after_a_fault)
{
    rig_start_axis(AS_DAEMON, GUARDED, "");
    rig_write(REFERENCE, 0.1);
    rig_write("x/run", 1);
    rig_run(500);
    assert_exactly(rig.axis->valid, 0);
    assert_warns(RUN_NEEDS_EDGE);
    set_run(0);
    set_run(1);
    assert_exactly(rig.axis->state, STATE_RUNNING);

    rig.silent = 1;
    rig_run_until(STATE_FAULTED);
    rig.silent = 0;
    set_run(0);
    set_run(1);
    rig_command("x/clearFault");
    assert_exactly(rig_push(5, 500).setpoint.position_step, 0);
    assert_exactly(rig.axis->state, STATE_IDLE);
    set_run(0);
    set_run(1);
    assert_exactly(rig.axis->state, STATE_RUNNING);
}
END_TEST

START_TEST(a_guarded_start_waits_for_a_reference_that_comes_after_run)
{
    rig_start_axis(AS_DAEMON, GUARDED ", startPosition: 0", "");
    set_run(0);
    set_run(1);
    rig_run(_i ? 3 : 90);
    assert_exactly(rig.axis->valid, 0);
    if (_i)
        rig_write(REFERENCE, 0.3);
    rig_run(20);
    assert_exactly(rig.axis->state, STATE_RUNNING);
    assert_exactly(rig.setpoint->position, _i ? 0.3 : 0);
}
END_TEST

START_TEST(every_guarded_start_is_at_the_reference_and_the_spring_comes_along)
{
    const char *halt = _i ? DISABLE : "x/run";
    start_guarded(FOLLOWER, 0.1);
    rig_write(SPRING, 1);
    rig_run(10);
    rig_write(halt, _i);
    rig_run(300);
    rig_write(REFERENCE, 0.3);
    rig_write(halt, !_i);
    struct extremes seen = rig_run(500);
    assert_exactly(rig.axis->state, STATE_RUNNING);
    assert_near(seen.setpoint.position.min, 0.3, 1e-12);
    assert_near(seen.setpoint.position.max, 0.3, 1e-12);
    assert_near(seen.actuator.position.min, 0.3, 1e-12);
}
END_TEST

START_TEST(a_reference_that_has_only_ever_been_0_is_an_unused_register)
{
    start_guarded("", 0);
    rig_push(8, 500);
    rig_push(0, 500);
    set_run(0);
    rig_run_until(STATE_IDLE);
    double held = rig.setpoint->position;
    set_run(1);
    ck_assert(held > 0.04 && rig.setpoint->position == held);
}
END_TEST

START_TEST(a_follower_starts_at_the_machine_and_beyond_its_limits_moves_only_inward)
{
    rig_start_axes(AS_DAEMON,
                   "{name: x, admittance: *plain, actuator: {wn_fin: 150, z_fin: 0.7%s}, connect: "
                   "{actuator/demand: x/admittance/outputPVA/position}}",
                   _i ? ", fin_act_0: 0" : "");
    rig_write(REFERENCE, 0.45);
    set_run(1);
    struct extremes seen = rig_run(200);
    ck_assert(seen.actuator.position.min == 0.45 && seen.actuator.position.max == 0.45);
    assert_exactly(rig_push(8, 200).actuator.position.max, 0.45);
    ck_assert(rig_set("x/admittance/dampingLookup", "81"));
    ck_assert(rig_push(-8, 2000).actuator.position_step < 1.5e-4);
    ck_assert(rig.actuator->position < 0.3);
    assert_near(rig_push(8, 2000).actuator.position.max, 0.349066, 1e-6);
}
END_TEST

START_TEST(a_tare_holds_the_axis_still_and_shows_its_value)
{
    rig_start_axis(AS_DAEMON, "sensor: {lowPassOmega: 20, notchFrequency: 30}", "");
    rig_write(REFERENCE, 0);
    rig_push(23, 500);
    rig_command("x/tare");
    set_run(1);
    assert_exactly(rig_read("x/taring"), 1);
    assert_exactly(rig_run(1000).setpoint.position.max, 0);
    assert_exactly(rig_read("x/taring"), 0);
    assert_exactly(rig_read("x/tareOffset"), 23);
    assert_exactly(rig.axis->state, STATE_RUNNING);
}
END_TEST

START_TEST(a_tare_of_a_moving_axis_brakes_it_first)
{
    rig_start_running("", "");
    rig_push(8, 500);
    rig_command("x/tare");
    ck_assert(rig_run(100).setpoint.velocity_step < 1.01e-3);
    assert_exactly(rig_read("x/taring"), 1);
    assert_exactly(rig_run(500).setpoint.position_step, 0);
    assert_exactly(rig_read(SENSED), 0);
}
END_TEST

START_TEST(nothing_is_tared_from_or_reset_to_a_dead_or_mute_source)
{
    rig_start_running("", "");
    set_run(0);
    rig_run(5);
    assert_refused("tare", COMMAND_TARE, REFUSAL_NO_FORCE);
    rig_write(REFERENCE, 0.2);
    rig_push(7, 5);
    rig.silent = 1;
    assert_refused("tare", COMMAND_TARE, REFUSAL_NONE); /* it has only just died */
    ck_assert(rig_run(300).warnings & WARNING(COMMAND_DROPPED));
    assert_refused("tare", COMMAND_TARE, REFUSAL_FORCE_SILENT);
    assert_refused("reset", COMMAND_RESET, REFUSAL_REFERENCE_SILENT);
    rig_run(200);
    ck_assert(rig_read(SENSED) == 7 && rig.setpoint->position == 0);
}
END_TEST

START_TEST(a_tared_force_stays_0_through_a_new_offset_scale_or_load)
{
    static const char *const changes[][2] = {
        {"x/sensor/offset", "-23"}, {"x/sensor/scale", "3"}, {"x/sensor/loadLookup", "12"}};
    rig_start_running("sensor: {offset: 4}", "");
    rig_write(FORCE, 23);
    rig_command("x/tare");
    rig_run(300);
    ck_assert(rig_set(changes[_i][0], changes[_i][1]));
    for (int tick = 0; tick < 600; tick++) {
        rig_tick();
        REQUIRE(fabs(rig_read(SENSED)) < 1e-12, "%g N", rig_read(SENSED));
    }
}
END_TEST

START_TEST(a_retuned_notch_passes_no_more_than_the_ripple)
{
    rig_start_running("sensor: {notchFrequency: 30, notchWidth: 2}", "");
    for (int tick = 0; tick < 5000; tick++) {
        if (tick == 3000 + 4 * _i)
            ck_assert(rig_set("x/sensor/notchFrequency", "4"));
        rig_push(3 * sin(2 * M_PI * 30 * tick * 1e-3), 1);
        REQUIRE(tick < 3000 || fabs(rig_read(SENSED)) <= 3.05, "%g N", rig_read(SENSED));
    }
    ck_assert(fabs(rig.setpoint->position) < 1e-3);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, guarded_run_needs_an_edge_after_the_start_and_after_a_fault);
    tcase_add_loop_test(tests, a_guarded_start_waits_for_a_reference_that_comes_after_run, 0, 2);
    tcase_add_loop_test(tests, every_guarded_start_is_at_the_reference_and_the_spring_comes_along,
                        0, 2);
    tcase_add_test(tests, a_reference_that_has_only_ever_been_0_is_an_unused_register);
    tcase_add_loop_test(
        tests, a_follower_starts_at_the_machine_and_beyond_its_limits_moves_only_inward, 0, 2);
    tcase_add_test(tests, a_tare_holds_the_axis_still_and_shows_its_value);
    tcase_add_test(tests, a_tare_of_a_moving_axis_brakes_it_first);
    tcase_add_test(tests, nothing_is_tared_from_or_reset_to_a_dead_or_mute_source);
    tcase_add_loop_test(tests, a_tared_force_stays_0_through_a_new_offset_scale_or_load, 0, 3);
    tcase_add_loop_test(tests, a_retuned_notch_passes_no_more_than_the_ripple, 0, 9);
}
