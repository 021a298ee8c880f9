/* The force on its way in: conditioning, tare, the noise canceller and the simulated world. */
#include "support/rig.h"

const char suite_name[] = "sensing";

START_TEST(conditioning_is_off_by_default)
{
    rig_start_model("");
    rig_push(1.0 / 3, 1);
    assert_exactly(rig.model->sensed_force, 1.0 / 3);
}
END_TEST

START_TEST(scale_offset_and_load_come_ahead_of_the_dead_zone)
{
    rig_start_axis(OFFLINE,
                   "startPosition: 0.5, sensor: {scale: 2, offset: -3, loadLookup: {x: [0, 1], y: "
                   "[10, 20]}}",
                   "measuredTorqueDeadZone: 0.5");
    assert_exactly(rig_push(9.2, 100).setpoint.position.max, 0.5);
    assert_near(rig.model->sensed_force, 0.4, 1e-12);
}
END_TEST

START_TEST(a_force_that_is_bad_or_was_never_written_is_not_turned_into_a_push)
{
    rig_start_running("sensor: {offset: -20}", "");
    assert_exactly(rig_run(100).setpoint.position.min, 0);
    assert_exactly(rig_push(NAN, 100).setpoint.position.min, 0);
    ck_assert(rig_push(0, 100).setpoint.position.min < 0);
}
END_TEST

START_TEST(the_low_pass_has_its_corner)
{
    rig_start_axis(OFFLINE, "sensor: {lowPassOmega: 100}", "");
    rig_push(2, 1);
    rig_push(3, 10);
    assert_near(rig.model->sensed_force, 3 - exp(-1), 1e-12);
}
END_TEST

START_TEST(the_notch_removes_its_frequency_and_little_else)
{
    /* The edges of a notch 10 Hz wide at 50 Hz are at -3 dB. */
    static const double cases[][2] = {{50, 0}, {45.25, 0.707}, {55.25, 0.707}, {2, 1}, {251, 1}};
    rig_start_axis(OFFLINE, "sensor: {notchFrequency: 50, notchWidth: 10}", "");
    double peak = 0;
    for (int tick = 0; tick < 3000; tick++) {
        rig_push(4 + sin(2 * M_PI * cases[_i][0] * tick * 1e-3), 1);
        peak = tick > 1000 ? greater(peak, fabs(rig.model->sensed_force - 4)) : 0;
    }
    assert_near(peak, cases[_i][1], 0.01);
}
END_TEST

START_TEST(tare_averages_skips_bad_readings_and_survives_a_new_scale)
{
    rig_start_axis(AS_DAEMON, "sensor: {tareTime: 10ms}", "");
    rig_write(FORCE, 5);
    rig_command("x/tare");
    rig_run(3);
    rig_push(NAN, 2);
    rig_push(3, 3);
    assert_exactly(rig.model->sensed_force, 3);
    rig_tick();
    assert_exactly(rig.model->sensed_force, -1);
    assert_exactly(rig.axis->state, STATE_WAITING);

    ck_assert(rig_set("x/sensor/scale", "7"));
    rig_push(4, 600);
    assert_exactly(rig.model->sensed_force, 0);
}
END_TEST

START_TEST(a_tare_before_the_start_takes_off_the_load_where_the_machine_is)
{
    rig_start_axis(AS_DAEMON, "sensor: {loadLookup: {x: [0, 1], y: [10, 20]}}", "");
    rig_write(REFERENCE, 0.5);
    rig_write(FORCE, 17);
    rig_command("x/tare");
    rig_run(100);
    rig_write("x/run", 1);
    rig_run(100);
    assert_near(rig.setpoint->position, 0.5, 1e-12);
}
END_TEST

/* The spread of the velocity over the last of several seconds of a disturbed push. */
static struct range disturbed_velocity(double push)
{
    struct range seen = {INFINITY, -INFINITY};
    for (int tick = 0; tick < 7000; tick++) {
        double phase = 2 * M_PI * tick / 123.4;
        rig_push(push + 2 * sin(phase) + sin(2 * phase + 1) + 0.5 * sin(3 * phase), 1);
        if (tick >= 6000)
            seen = (struct range){lesser(seen.min, rig.setpoint->velocity),
                                  greater(seen.max, rig.setpoint->velocity)};
        if (!axis_at(&rig.config->engine, 0)->admittance.canceller.enable)
            REQUIRE(rig.model->noise_correction == 0, "a correction while it is off");
    }
    return seen;
}

START_TEST(the_canceller_removes_a_ripple_and_keeps_the_terminal_velocity)
{
    rig_start_model("");
    struct range off = disturbed_velocity(8);
    rig_start_model("anc: {enable: true}");
    struct range on = disturbed_velocity(8);
    ck_assert_double_lt(on.max - on.min, (off.max - off.min) / 10);
    assert_near(on.min, 0.1, 0.001);
    assert_near(on.max, 0.1, 0.001);
    assert_near(rig.model->sensed_force + rig.model->noise_correction,
                rig.model->acceleration_torque + rig.model->output_torque, 1e-12);

    rig_push(NAN, 1);
    assert_exactly(rig.model->noise_correction, 0);
}
END_TEST

START_TEST(a_push_that_does_not_repeat_leaves_no_ghost_motion)
{
    rig_start_model("anc: {enable: true}");
    rig_run(2000);
    rig_push(8, 120);
    rig_push(0, 1000);
    ck_assert_double_lt(rig_run(5000).setpoint.position_step, 1e-11);
    assert_near(rig.setpoint->position, 0.012, 1e-9);
}
END_TEST

START_TEST(the_hand_follows_its_script_through_the_delay_with_either_sign)
{
    rig_start_axis(OFFLINE, "world: {hand: {x: [0, 1], y: [0, 10]}, repeat: 500ms, delay: 20ms}",
                   _i ? "useNegativeCoefficients: false" : "");
    rig_run(721);
    assert_near(rig_read(FORCE), _i ? -2 : 2, 1e-12);
    ck_assert(rig.setpoint->position > 0);
}
END_TEST

START_TEST(the_wall_holds_the_hand_on_either_side)
{
    rig_start_axis(OFFLINE,
                   _i ? "world: {hand: -10, wall: {side: below, position: -0.01, stiffness: 1000}}"
                      : "world: {hand: 10, wall: {position: 0.01, stiffness: 1000, damping: 50}}",
                   "");
    rig_run(4000);
    assert_near(rig.setpoint->position, _i ? -0.02 : 0.02, 1e-9);
    /* A change of sign must not turn the wall into a magnet while it glides in. */
    ck_assert(rig_set("x/admittance/useNegativeCoefficients", "false"));
    rig_write("x/admittance/actuatorFeedForwardTorque", _i ? -1 : 1);
    struct range seen = rig_run(2000).setpoint.position;
    ck_assert_double_lt(seen.max - seen.min, 0.004);
}
END_TEST

static double noise_power(const char *world)
{
    rig_start_axis(OFFLINE, world, "");
    double power = 0;
    for (int tick = 0; tick < 20000; tick++) {
        rig_tick();
        power += rig.model->sensed_force * rig.model->sensed_force / 20000;
    }
    return power;
}

START_TEST(the_noise_has_its_size_and_repeats_with_its_seed)
{
    double power = noise_power("world: {noise: 0.5}");
    assert_near(sqrt(power), 0.5, 0.01);
    ck_assert(noise_power("world: {noise: 0.5}") == power);
    ck_assert(noise_power("world: {noise: 0.5, seed: 2}") != power);
}
END_TEST

START_TEST(the_stable_example_settles_on_its_wall)
{
    rig_start_file(_i ? AS_DAEMON : OFFLINE, "config/contact-stable.yaml");
    rig_run(2500);
    struct range held = rig_run(400).actuator.position;
    assert_near(held.min, 0.0105, 2e-5);
    assert_near(held.max, 0.0105, 2e-5);
    rig_run(2000);
    assert_exactly(rig.axis->state, STATE_RUNNING);
}
END_TEST

START_TEST(the_bouncing_example_ends_in_fault_6)
{
    rig_start_file(_i ? AS_DAEMON : OFFLINE, "config/contact-bouncing.yaml");
    ck_assert_int_lt(rig_run_until(STATE_FAULTED), 3000);
    assert_exactly(rig.axis->fault, FAULT_OSCILLATION);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_notch_removes_its_frequency_and_little_else, 0, 5);
    tcase_add_loop_test(tests, the_hand_follows_its_script_through_the_delay_with_either_sign, 0,
                        2);
    tcase_add_loop_test(tests, the_wall_holds_the_hand_on_either_side, 0, 2);
    tcase_add_loop_test(tests, the_stable_example_settles_on_its_wall, 0, 2);
    tcase_add_loop_test(tests, the_bouncing_example_ends_in_fault_6, 0, 2);
    tcase_add_test(tests, conditioning_is_off_by_default);
    tcase_add_test(tests, scale_offset_and_load_come_ahead_of_the_dead_zone);
    tcase_add_test(tests, a_force_that_is_bad_or_was_never_written_is_not_turned_into_a_push);
    tcase_add_test(tests, the_low_pass_has_its_corner);
    tcase_add_test(tests, tare_averages_skips_bad_readings_and_survives_a_new_scale);
    tcase_add_test(tests, a_tare_before_the_start_takes_off_the_load_where_the_machine_is);
    tcase_add_test(tests, the_canceller_removes_a_ripple_and_keeps_the_terminal_velocity);
    tcase_add_test(tests, a_push_that_does_not_repeat_leaves_no_ghost_motion);
    tcase_add_test(tests, the_noise_has_its_size_and_repeats_with_its_seed);
}
