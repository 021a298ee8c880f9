/* An axis that changes presets: when, how it brakes first, and what a drive's gate is told. */
#include "rt/drives.h"
#include "support/rig.h"

const char suite_name[] = "presets";

#define PRESET "x/preset"
#define SLOW "{name: slow, admittance: {dampingLookup: 400}}"
#define SHORT "{name: short, admittance: {positionIntegrator: {outputMax: 0.105}}}"
#define GENTLE "velocityIntegrator: {outputMin: -1, outputMax: 1, inputMin: -1, inputMax: 1}"
#define UNFILTERED "dampingLookupLowPass: {enable: false}"

static void select_preset(double number)
{
    rig_write(PRESET, number);
    rig_tick();
}

START_TEST(a_change_starts_in_the_tick_that_reads_it_and_can_be_interrupted)
{
    rig_start_running("retuneTime: 100ms, presets: [" SLOW "]", UNFILTERED);
    rig_push(8, 1000);
    select_preset(1);
    assert_exactly(rig.axis->active_preset, 1);
    rig_run(49);
    assert_near(rig.model->damping, 240, 3.3);

    double turned_at = rig.model->damping;
    select_preset(0);
    assert_exactly(rig.axis->active_preset, 0);
    assert_near(rig.model->damping, turned_at, 3.3);
    rig_run(100);
    assert_exactly(rig.model->damping, 80);
}
END_TEST

START_TEST(the_glide_takes_the_time_of_the_tuning_that_it_leads_to)
{
    rig_start_running("presets: [{name: a, retuneTime: 20ms, admittance: {dampingLookup: 400}}]",
                      UNFILTERED);
    select_preset(1);
    rig_run(20);
    assert_exactly(rig.model->damping, 400);
    select_preset(0);
    rig_run(249);
    assert_near(rig.model->damping, 240, 1);
}
END_TEST

START_TEST(a_start_has_all_of_the_preset_that_comes_with_it)
{
    rig_start_axis(AS_DAEMON, "presets: [" SLOW "]", UNFILTERED);
    rig_write(REFERENCE, 0);
    rig_write("x/run", 1);
    select_preset(1);
    assert_exactly(rig.model->damping, 400);

    rig_write("x/run", 0);
    rig_run_until(STATE_IDLE);
    rig_write("x/run", 1);
    select_preset(0);
    assert_exactly(rig.axis->state, STATE_RUNNING);
    assert_exactly(rig.model->damping, 80);
}
END_TEST

static const double unknown[] = {2, 16, 65535, -1, 0.5, NAN, INFINITY};

START_TEST(an_unknown_number_changes_nothing_and_warns)
{
    rig_start_running("presets: [" SLOW "]", "");
    select_preset(1);
    select_preset(unknown[_i]);
    rig_run(10);
    assert_exactly(rig.axis->active_preset, 1);
    ck_assert(warnings_in(rig.axis) == WARNING(BAD_PRESET));
    select_preset(1);
    ck_assert(warnings_in(rig.axis) == 0);
}
END_TEST

static void approach_short_end(void)
{
    rig_start_running("presets: [" SHORT "]", GENTLE);
    rig_push(20, 0);
    while (rig.setpoint->position < 0.1)
        rig_tick();
    select_preset(1);
    assert_exactly(rig.axis->active_preset, 0);
}

START_TEST(an_end_of_travel_that_is_too_near_waits_for_the_axis_to_brake)
{
    approach_short_end();
    select_preset(9);
    struct extremes seen = rig_run(400);
    assert_exactly(rig.axis->active_preset, 1);
    assert_exactly(rig.axis->state, STATE_RUNNING);
    assert_exactly(rig.setpoint->velocity, 0);
    ck_assert_double_le(seen.setpoint.velocity_step, 1e-3 * (1 + 1e-9));
}
END_TEST

START_TEST(a_reload_may_remove_the_preset_that_an_axis_still_brakes_for)
{
    approach_short_end();
    ck_assert(rig_reload("{version: 1, period: 1ms, modbus: {}, axes: [{name: x, admittance: "
                         "{massLookup: 2, dampingLookup: 40, " GENTLE "}}]}"));
    rig_run(2000);
    assert_exactly(rig.axis->active_preset, 0);
    ck_assert_double_ne(rig.setpoint->velocity, 0);
    ck_assert(warnings_in(rig.axis) & WARNING(BAD_PRESET));
}
END_TEST

START_TEST(a_jog_comes_back_gently_after_braking_in_vain)
{
    rig_start_running("presets: [" SHORT "]", SPEED_LIMIT);
    rig_write(JOG, 0.2);
    rig_run(1000);
    rig_write(PRESET, 1);
    rig_run(50);
    assert_exactly(rig.axis->active_preset, 0);
    rig_write(PRESET, 0);
    ck_assert_double_lt(rig_run(1000).setpoint.velocity_step, 0.0021);
    assert_near(rig.setpoint->velocity, 0.2, 1e-9);
}
END_TEST

START_TEST(a_lost_link_stops_the_axis_in_its_preset)
{
    rig_start_running("presets: [{name: a, stopTime: 20ms}]", "");
    select_preset(1);
    rig_push(8, 1000);
    rig.silent = 1;
    rig_run_until(STATE_STOPPING);
    ck_assert_int_le(rig_run_until(STATE_FAULTED), 20);
    assert_exactly(rig.axis->active_preset, 1);
}
END_TEST

START_TEST(one_axis_can_take_its_preset_from_another)
{
    rig_start_axes(OFFLINE, "{name: x, admittance: *plain, presets: &list [" SLOW "]},"
                            "{name: y, admittance: *plain, presets: *list,"
                            " connect: {preset: x/activePreset}}, {name: z, admittance: *plain}");
    select_preset(1);
    rig_run(5000);
    assert_near(rig_read("y/admittance/dampingCoefficient"), 400, 1e-3);
    assert_exactly(rig_read("z/admittance/dampingCoefficient"), 80);
}
END_TEST

START_TEST(a_gate_has_the_limits_of_the_active_preset)
{
    rig_start(OFFLINE,
              "{version: 1, period: 1ms, devices: [{name: d, address: '127.0.0.1:1', write: "
              "[{signal: x/admittance/outputPVA/position, address: 0}, {signal: x/status}]}],"
              " axes: [{name: x, admittance: {massLookup: 2, dampingLookup: 40, " GENTLE "},"
              " presets: [{name: a, admittance: {velocityIntegrator: {outputMax: 0.1}}}]}]}");
    struct drives drives;
    drives_init(&drives, rig.config);
    assert_exactly(drive_limits(drives.at).max_velocity, 1);
    select_preset(1);
    drives_follow_tuning(&drives, rig.engine);
    assert_exactly(drive_limits(drives.at).max_velocity, 0.1);

    ck_assert(rig_set("x/admittance/velocityIntegrator/outputMin", "-0.5"));
    drives_follow_tuning(&drives, rig.engine);
    assert_exactly(drive_limits(drives.at).min_velocity, -0.5);
    assert_exactly(drive_limits(drives.at).max_velocity, 0.1);
    drives_free(&drives);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_change_starts_in_the_tick_that_reads_it_and_can_be_interrupted);
    tcase_add_test(tests, the_glide_takes_the_time_of_the_tuning_that_it_leads_to);
    tcase_add_test(tests, a_start_has_all_of_the_preset_that_comes_with_it);
    tcase_add_loop_test(tests, an_unknown_number_changes_nothing_and_warns, 0, COUNT_OF(unknown));
    tcase_add_test(tests, an_end_of_travel_that_is_too_near_waits_for_the_axis_to_brake);
    tcase_add_test(tests, a_reload_may_remove_the_preset_that_an_axis_still_brakes_for);
    tcase_add_test(tests, a_jog_comes_back_gently_after_braking_in_vain);
    tcase_add_test(tests, a_lost_link_stops_the_axis_in_its_preset);
    tcase_add_test(tests, one_axis_can_take_its_preset_from_another);
    tcase_add_test(tests, a_gate_has_the_limits_of_the_active_preset);
}
