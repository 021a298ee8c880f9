/* The admittance model's parameters, inputs and sub-trees, and the published symptoms. */
#include "support/rig.h"

const char suite_name[] = "admittance";

START_TEST(the_published_starting_point)
{
    rig_start_file(OFFLINE, "config/starting-point.yaml");
    rig_push(5, 50);
    assert_exactly(rig.model->mass, 4);
    assert_near(rig.setpoint->velocity, -5.0 / 80 * (1 - exp(-1)), 1e-14);
    rig_run(2000);
    assert_near(rig.setpoint->velocity, -5.0 / 80, 1e-14);
    assert_near(rig.model->damper_force, -5, 1e-12);
    assert_exactly(rig.model->output_torque, rig.model->damper_force);
    assert_near(rig.model->acceleration_torque, 0, 1e-12);
    assert_exactly(rig.model->enabled, 1);
    assert_exactly(rig.axis->warnings, 0);
}
END_TEST

START_TEST(a_force_moves_the_setpoint_in_the_tick_that_reads_it)
{
    rig_start_model("");
    rig_push(4, 1);
    ck_assert(rig.setpoint->position > 0);
    assert_near(rig.setpoint->acceleration, rig.setpoint->velocity / 1e-3, 1e-12);
    assert_near(rig.setpoint->acceleration, 1, 0.02);
}
END_TEST

/* What a steady force settles at, with the spring connected. */
static const struct steady_case {
    const char *keys, *input;
    double value, force;
    const char *output;
    double expected;
} steady_cases[] = {
#define VELOCITY "x/admittance/outputPVA/velocity"
#define POSITION "x/admittance/outputPVA/position"
#define MASS "x/admittance/massCoefficient"
#define VIRTUAL_MASS "x/admittance/actuatorVirtualMass"
#define FEED_FORWARD "x/admittance/actuatorFeedForwardTorque"
#define NO_INPUT JOG, 0
    {"useNegativeCoefficients: false", NO_INPUT, 8, VELOCITY, -0.1},
    {"useNegativeCoefficients: true", NO_INPUT, 8, VELOCITY, 0.1},
    {"measuredTorqueDeadZone: 2", NO_INPUT, 1.99, POSITION, 0},
    {"measuredTorqueDeadZone: 2", NO_INPUT, -8, VELOCITY, -0.1},
    {"measuredTorqueDeadZone: 2, measuredTorqueDeadZoneMode: subtract", NO_INPUT, -10, VELOCITY,
     -0.1},
    {"useNegativeCoefficients: false, measuredTorqueDeadZone: 20", FEED_FORWARD, 8, 0, VELOCITY,
     0.1},
    {"actuatorFeedForwardGain: -0.5", FEED_FORWARD, 8, 12, VELOCITY, 0.1},
    {"massCorrection: 0.5", "x/admittance/inputPVA/acceleration", 4, 0, VELOCITY, 0.1},
    {"", "x/admittance/inputPVA/acceleration", 4, 0, POSITION, 0},
    {"", "x/admittance/referencePVA/acceleration", 4, 0, POSITION, 0},
    {"", "x/admittance/referencePVA/velocity", 4, 0, POSITION, 0},
    {"", "x/admittance/externalMassFactor", 3, 0, MASS, 12},
    {"", "x/admittance/externalDampingFactor", 2, 8, VELOCITY, 0.05},
    {"", JOG, 0.2, 8, VELOCITY, 0.3},
    {"", OFFSET, 0.2, 0, POSITION, 0.2},
    {"enable: false", JOG, 0.2, 8, POSITION, 0},

    {"massLookup: {x: [0, 10], y: [2, 12]}", VIRTUAL_MASS, 3, 0, MASS, 5},
    {"massLookup: {x: [0, 10], y: [2, 12]}", VIRTUAL_MASS, 30, 0, MASS, 12},
    {"massLookup: {x: [0, 10], y: [2, 12]}", VIRTUAL_MASS, -3, 0, MASS, 2},
    {"massLookup: {x: [0, 10], y: [2, 12], symmetric: true}", VIRTUAL_MASS, -3, 0, MASS, 5},
    {"massLookup: {x: [0, 10], y: [2, 12], gain: 3}", VIRTUAL_MASS, 3, 0, MASS, 15},
    {"massLookup: {x: [0, 1, 0], y: [2, 3, 9], numPoints: 2}", VIRTUAL_MASS, 3, 0, MASS, 3},
    {"massLookup: {x: [0, 10], y: [2, 12], input: " FORCE "}", VIRTUAL_MASS, 3, 7, MASS, 9},
    {"massLookup: 1e-7", NO_INPUT, 0, MASS, 1e-5},
    /* (40 + 400 |v|) v = 8 */
    {"dampingLookup: {x: [0, 1], y: [40, 440]}", NO_INPUT, 8, VELOCITY, 0.1},
    {"dampingLookup: {x: [0, 1], y: [40, 440]}", NO_INPUT, -8, VELOCITY, -0.1},
    {"dampingLookup: {x: [0, 1], y: [40, 440], symmetric: false}", NO_INPUT, -8, VELOCITY, -0.2},
    {"dampingLookup: {x: [0, 1], y: [40, 440], input: " VIRTUAL_MASS "}", VIRTUAL_MASS, 0.9, 8,
     VELOCITY, 0.02},
    {"stiffnessLookup: 400", NO_INPUT, 8, POSITION, 0.02},
    {"stiffnessLookup: {x: [0, 0.1], y: [200, 1200]}", NO_INPUT, -8, POSITION, -0.02},
    {"stiffnessLookup: 400, springTorqueLimit: 4", NO_INPUT, 8, VELOCITY, 0.05},
    {"stiffnessLookup: 400, springTorqueLimit: 4", NO_INPUT, 8, "x/admittance/springForce", 4},
    {"damperTorqueLimit: 5, " SPEED_LIMIT, NO_INPUT, 8, VELOCITY, 0.25},
    {"damperTorqueLimit: 5, " SPEED_LIMIT, NO_INPUT, 8, "x/admittance/damperForce", 5},
    {"positionCoefficientLookup: null", NO_INPUT, 8, MASS, 8},
    {"positionCoefficientLookup: 0.2", NO_INPUT, 8, MASS, 4},
    {"positionCoefficientLookup: {x: [0, 0.01], y: [1, 4]}", NO_INPUT, 8, VELOCITY, 0.025},
    {"positionCoefficientLookup: {x: [0, 0.01], y: [1, 4]}", NO_INPUT, 8, MASS, 16},
    {"positionCoefficientLookup: {x: [0, 0.01], y: [1, 4]}", NO_INPUT, -8, MASS, 4},
    {"velocityCoefficientLookup: {x: [0, 0.01], y: [1, 2]}", NO_INPUT, -8, VELOCITY, -0.05},
    {"velocityCoefficientLookup: {x: [0, 0.01], y: [1, 2]}", NO_INPUT, -8, MASS, 8},
    {"velocityCoefficientLookup: -5", NO_INPUT, 0, MASS, 0.04},
    {"velocityCoefficientLookup: {numPoints: 0}", NO_INPUT, 0, MASS, 0.04},
    {TRAVEL ", positionLimitLookup: {x: [0, 0.04], y: [16, 0]}", NO_INPUT, 8, POSITION, 0.08},
    {TRAVEL ", positionLimitLookup: {x: [0, 0.04], y: [16, 0]}", NO_INPUT, -8, POSITION, -0.08},
    {TRAVEL ", positionLimitLookup: {x: [0, 0.04], y: [16, 0]}", NO_INPUT, 8,
     "x/admittance/springForce", 8},
    {SPEED_LIMIT ", velocityLimiterLookup: {x: [0, 1], y: [0, 1], input: " VIRTUAL_MASS "}",
     VIRTUAL_MASS, 0.2, 80, VELOCITY, 0.05},
    {"velocityIntegrator: {outputMin: -0.03, outputMax: 0.02}", NO_INPUT, -8, VELOCITY, -0.03},
    {"velocityIntegrator: {outputMin: -0.03, outputMax: 0.02}", JOG, 1, 8, VELOCITY, 0.02},
    {SPEED_LIMIT ", positionIntegrator: {inputMax: 0.04}", NO_INPUT, 8, VELOCITY, 0.04},
    {TRAVEL, NO_INPUT, 8, POSITION, 0.1},
    {TRAVEL, JOG, -1, 0, POSITION, -0.1},
    {TRAVEL, JOG, -1, 0, VELOCITY, 0},
    {TRAVEL, OFFSET, 5, 0, POSITION, 0.1},
};

START_TEST(each_key_and_input_has_its_documented_effect)
{
    const struct steady_case *c = &steady_cases[_i];
    rig_start_model(c->keys);
    rig_write(SPRING, 1);
    rig_write(c->input, c->value);
    rig_push(c->force, 8000);
    ck_assert_msg(fabs(rig_read(c->output) - c->expected) < 1e-9, "{%s} gives %s = %.12g, not %g",
                  c->keys, c->output, rig_read(c->output), c->expected);
}
END_TEST

START_TEST(mass_correction_cancels_its_share_of_the_mass)
{
    rig_start_model("massCorrection: 0.5");
    rig_push(8, 25);
    assert_near(rig.setpoint->velocity, 0.1 * (1 - exp(-1)), 1e-14);
    assert_exactly(rig.model->mass, 4);
}
END_TEST

START_TEST(a_bad_input_acceleration_drives_nothing)
{
    rig_start_model("massCorrection: 0.5");
    rig_write("x/admittance/inputPVA/acceleration", 4);
    rig_run(1000);
    assert_near(rig.setpoint->velocity, 0.1, 1e-12);
    rig_write("x/admittance/inputPVA/acceleration", NAN);
    rig_run(1000);
    assert_near(rig.setpoint->velocity, 0, 1e-12);
    assert_warns(BAD_INPUT_ACCELERATION);
}
END_TEST

#define STEPPED "{x: [0, 1], y: [10, 20], input: " VIRTUAL_MASS "}"
static const struct filter_case {
    const char *keys, *output;
    double share; /* of the step, after 20 ms */
} filter_cases[] = {
    {"massLookup: " STEPPED, MASS, 0.2733}, /* two in a row */
    {"massLookup: " STEPPED ", massLowPass: {enable: false}", MASS, 0.6321},
    {"massLookup: " STEPPED ", massLookupLowPass: {enable: no}, massLowPass: {omega: 100}", MASS,
     0.8647},
    {"massLookup: " STEPPED ", massLookupLowPass: {enable: no}, massLowPass: {enable: no}", MASS,
     1},
    {"dampingLookup: " STEPPED, "x/admittance/dampingCoefficient", 0.6321},
    {"dampingLookup: " STEPPED ", dampingLookupLowPass: {omega: 100}",
     "x/admittance/dampingCoefficient", 0.8647},
    {"stiffnessLookup: " STEPPED, "x/admittance/stiffnessCoefficient", 0.6321},
    {"stiffnessLookup: " STEPPED ", stiffnessLookupLowPass: {enable: false}",
     "x/admittance/stiffnessCoefficient", 1},
};

START_TEST(symptom_a_step_in_a_table_is_smoothed_by_its_low_pass)
{
    const struct filter_case *c = &filter_cases[_i];
    rig_start_model(c->keys);
    rig_tick();
    assert_exactly(rig_read(c->output), 10);
    rig_write(VIRTUAL_MASS, 1);
    rig_run(20);
    assert_near(rig_read(c->output), 10 + 10 * c->share, 0.001);
}
END_TEST

START_TEST(the_acceleration_low_pass_smooths_only_that_output)
{
    rig_start_model("dampingLookup: 0, accelerationLowPass: {enable: true}");
    rig_tick();
    rig_push(4, 20);
    assert_near(rig.setpoint->acceleration, 1 - exp(-1), 1e-12);
    assert_near(rig.setpoint->velocity, 0.02, 1e-15);
}
END_TEST

START_TEST(symptom_a_force_spike_passes_unless_the_torque_limiter_is_on)
{
    rig_start_model("torqueLimiter: {min: -2, max: 8}");
    ck_assert(rig_push(4000, 1).setpoint.velocity_step > 0.9);

    rig_start_model("torqueLimiter: {enable: true, min: -2, max: 8}");
    rig_push(4000, 1);
    assert_near(rig.setpoint->acceleration, 2, 1e-12);
    ck_assert(rig.model->acceleration_torque > 3990);
    assert_warns(TORQUE_LIMITER);
    rig_push(-4000, 1);
    assert_near(rig.setpoint->acceleration, -0.5, 1e-12);
}
END_TEST

START_TEST(an_acceleration_limit_brakes_before_the_end_of_travel)
{
    rig_start_model(TRAVEL ", velocityIntegrator: {inputMin: -0.5, inputMax: 2}");
    rig_push(100, 1);
    assert_near(rig.setpoint->acceleration, 2, 1e-12);
    assert_warns(ACCELERATION_LIMIT);
    for (int i = 0; i < 3000; i++) {
        rig_tick();
        REQUIRE(rig.setpoint->acceleration >= -0.5 - 1e-9, "braked at tick %d", i);
    }
    assert_near(rig.setpoint->position, 0.1, 1e-12);
}
END_TEST

START_TEST(an_axis_pressed_on_a_limit_rests_there_and_leaves_when_push_back_wins)
{
    double sign = _i ? 1 : -1;
    rig_start_model(TRAVEL ", " SPEED_LIMIT ", positionLimitLookup: {x: [0, 0.04], y: [16, 0]}, "
                           "torqueLimiter: {enable: true, min: -30, max: 30}");
    rig_push(sign * 500, 2000);
    assert_exactly(rig_run(100).warnings, WARNING(POSITION_LIMIT));
    rig_push(sign * 16.01, 100);
    assert_exactly(rig.setpoint->position, sign * 0.1);
    assert_exactly(rig.setpoint->velocity, 0);
    rig_push(sign * 15.99, 1);
    ck_assert_double_lt(sign * rig.setpoint->position, 0.1);
}
END_TEST

START_TEST(symptom_a_hard_limit_jolts_and_a_taper_does_not)
{
    rig_start_model(TRAVEL ", " SPEED_LIMIT);
    assert_exactly(rig_push(30, 3000).setpoint.velocity_step, 0.25);
    assert_warns(POSITION_LIMIT);

    rig_start_model(TRAVEL ", " SPEED_LIMIT
                           ", velocityLimiterLookup: {x: [0, 0.05], y: [0.02, 1]}");
    ck_assert(rig_push(30, 3000).setpoint.velocity_step < 0.008);
    assert_exactly(rig.setpoint->position, 0.1);
    /* The taper holds back only the motion toward the limit. */
    rig_push(-3000, 1);
    assert_exactly(rig.setpoint->velocity, -0.25);
}
END_TEST

START_TEST(symptom_the_machine_is_not_lighter_than_its_table_unless_asked)
{
    rig_start_model("");
    rig_tick();
    assert_exactly(rig.model->mass, 4);
    rig_start_model("velocityCoefficientLookup: {numPoints: 0}");
    ck_assert_ptr_nonnull(strstr(buffer_text(&rig.config->warnings), "by 0.01"));
}
END_TEST

START_TEST(symptom_noise_creeps_below_the_dead_zone_and_a_large_one_sticks_then_jumps)
{
    rig_start_model("measuredTorqueDeadZone: 0.1");
    ck_assert(rig_push(0.3, 1000).setpoint.position.max > 0.003);
    rig_start_model("measuredTorqueDeadZone: 5");
    assert_exactly(rig_push(4.99, 1000).setpoint.position.max, 0);
    ck_assert(rig_push(5.01, 1000).setpoint.velocity.max > 0.06);
}
END_TEST

START_TEST(symptom_a_light_touch_runs_away_only_up_to_the_velocity_limit)
{
    rig_start_model("massLookup: 0.01, dampingLookup: 0.1, " SPEED_LIMIT);
    assert_exactly(rig_push(0.5, 100).setpoint.velocity.max, 0.25);
    assert_warns(VELOCITY_LIMIT);
}
END_TEST

START_TEST(symptom_the_spring_gives_no_force_until_connected_and_never_snaps)
{
    rig_start_model("stiffnessLookup: 400");
    rig_push(8, 1000);
    rig_push(0, 2000);
    double anchor = rig.setpoint->position;
    assert_near(anchor, 0.1, 1e-9);
    assert_exactly(rig.model->spring_force, 0);
    assert_exactly(rig.model->spring_reference, anchor);

    rig_write(SPRING, 1);
    ck_assert(rig_run(100).setpoint.position_step < 1e-15);
    rig_push(8, 3000);
    assert_exactly(rig.model->spring_reference, anchor);
    assert_exactly(rig.model->spring_connected, 1);
    rig_push(0, 3000);
    assert_near(rig.setpoint->position, anchor, 1e-9);
}
END_TEST

START_TEST(symptom_a_low_damping_ratio_bounces_and_one_does_not)
{
    rig_start_model("stiffnessLookup: 400, dampingLookup: 16");
    rig_write(SPRING, 1);
    double overshoot = exp(-M_PI * 0.2 / sqrt(1 - 0.2 * 0.2));
    assert_near(rig_push(8, 3000).setpoint.position.max, 0.02 * (1 + overshoot), 1e-6);
    rig_start_model("stiffnessLookup: 400");
    rig_write(SPRING, 1);
    ck_assert(rig_push(8, 3000).setpoint.position.max <= 0.02);
}
END_TEST

START_TEST(symptom_clipped_forces_are_announced)
{
    rig_start_model("stiffnessLookup: 400, springTorqueLimit: 2, damperTorqueLimit: 3");
    rig_write(SPRING, 1);
    rig_push(8, 1000);
    assert_exactly(rig.model->output_torque, 5);
    assert_near(rig.setpoint->acceleration, 0.75, 1e-9);
    assert_warns(SPRING_LIMIT);
    assert_warns(DAMPER_LIMIT);
}
END_TEST

START_TEST(symptom_disable_holds_the_position_and_zeroes_velocity_and_torque)
{
    rig_start_model("");
    rig_write(JOG, 0.1);
    rig_push(8, 500);
    rig_write(DISABLE, 1);
    assert_exactly(rig_run(100).setpoint.position_step, 0);
    assert_exactly(rig.setpoint->velocity, 0);
    assert_exactly(rig.model->output_torque, 0);
    assert_exactly(rig.model->enabled, 0);

    rig_write("x/admittance/referencePVA/velocity", 0.03);
    assert_exactly(rig_run(100).setpoint.position_step, 0);
    assert_exactly(rig.setpoint->velocity, 0.03);
}
END_TEST

START_TEST(disable_dynamics_moves_at_the_reference_velocity)
{
    rig_start_model("");
    rig_write("x/admittance/disableDynamics", 1);
    rig_write("x/admittance/referencePVA/velocity", -0.03);
    rig_push(8, 1000);
    assert_near(rig.setpoint->position, -0.03, 1e-12);
    assert_exactly(rig.model->output_torque, 0);
    assert_exactly(rig.model->enabled, 1);
}
END_TEST

START_TEST(symptom_a_bad_external_factor_keeps_the_last_good_one)
{
    static const double bad[] = {0, -1, 0.09, 101, NAN};
    rig_start_model("");
    rig_write("x/admittance/externalDampingFactor", 2);
    rig_push(8, 1);
    rig_write("x/admittance/externalDampingFactor", bad[_i]);
    rig_write("x/admittance/externalMassFactor", bad[_i]);
    rig_run(2000);
    assert_near(rig.setpoint->velocity, 0.05, 1e-12);
    assert_exactly(rig.model->mass, 4);
    assert_warns(BAD_MASS_FACTOR);
    assert_warns(BAD_DAMPING_FACTOR);
}
END_TEST

START_TEST(the_mass_floor_rewrites_no_table)
{
    rig_start_model("massLookup: {x: [0, 1], y: [1e-9, 4]}");
    rig_tick();
    assert_warns(MASS_FLOOR);
    rig_write(VIRTUAL_MASS, 1);
    rig_run(2000);
    assert_near(rig.model->mass, 4, 1e-12);
}
END_TEST

START_TEST(the_jog_carries_the_anchor_and_does_not_wind_up_at_a_limit)
{
    rig_start_model("stiffnessLookup: 400, " TRAVEL);
    rig_write(SPRING, 1);
    rig_write(JOG, 0.05);
    rig_run(1000);
    assert_near(rig.model->spring_reference, 0.05, 1e-12);
    assert_near(rig.model->spring_force, 0, 1e-9);
    rig_run(10000);
    assert_near(rig.model->spring_reference, 0.1, 1e-4);
    rig_write(JOG, -0.05);
    rig_tick();
    ck_assert(rig.setpoint->position < 0.1);
}
END_TEST

START_TEST(an_offset_keeps_to_the_velocity_limit_and_gives_back_what_was_cut)
{
    rig_start_model(TRAVEL ", " SPEED_LIMIT);
    rig_write(OFFSET, 0.3);
    assert_near(rig_run(1000).setpoint.position_step, 0.25e-3, 1e-15);
    assert_exactly(rig.setpoint->position, 0.1);
    rig_write(OFFSET, 0.15);
    assert_exactly(rig_run(100).setpoint.position_step, 0);
    rig_write(OFFSET, 0);
    rig_run(1000);
    assert_near(rig.setpoint->position, 0, 1e-12);
}
END_TEST

START_TEST(an_offset_out_of_a_limit_gains_no_speed_from_a_jog_into_it)
{
    rig_start_model(TRAVEL ", " SPEED_LIMIT);
    rig_write(JOG, 0.25);
    rig_run(1000);
    rig_write(OFFSET, -0.05);
    ck_assert(rig_run(100).setpoint.position_step <= 0.25e-3 + 1e-15);
}
END_TEST

START_TEST(a_setpoint_outside_its_limits_only_moves_inward)
{
    rig_start_axis(OFFLINE, "startPosition: 0.3", TRAVEL);
    assert_exactly(rig_push(8, 500).setpoint.position.max, 0.3);
    assert_exactly(rig.setpoint->position, 0.3);
    ck_assert(rig_push(-8, 500).setpoint.position_step < 1e-4);
    assert_near(rig.setpoint->position, 0.255, 1e-5);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_published_starting_point);
    tcase_add_test(tests, a_force_moves_the_setpoint_in_the_tick_that_reads_it);
    tcase_add_loop_test(tests, each_key_and_input_has_its_documented_effect, 0,
                        COUNT_OF(steady_cases));
    tcase_add_loop_test(tests, symptom_a_step_in_a_table_is_smoothed_by_its_low_pass, 0,
                        COUNT_OF(filter_cases));
    tcase_add_loop_test(tests, symptom_a_bad_external_factor_keeps_the_last_good_one, 0, 5);
    tcase_add_test(tests, the_published_starting_point);
    tcase_add_test(tests, a_force_moves_the_setpoint_in_the_tick_that_reads_it);
    tcase_add_test(tests, mass_correction_cancels_its_share_of_the_mass);
    tcase_add_test(tests, a_bad_input_acceleration_drives_nothing);
    tcase_add_test(tests, the_acceleration_low_pass_smooths_only_that_output);
    tcase_add_test(tests, symptom_a_force_spike_passes_unless_the_torque_limiter_is_on);
    tcase_add_test(tests, an_acceleration_limit_brakes_before_the_end_of_travel);
    tcase_add_loop_test(
        tests, an_axis_pressed_on_a_limit_rests_there_and_leaves_when_push_back_wins, 0, 2);
    tcase_add_test(tests, symptom_a_hard_limit_jolts_and_a_taper_does_not);
    tcase_add_test(tests, symptom_the_machine_is_not_lighter_than_its_table_unless_asked);
    tcase_add_test(tests,
                   symptom_noise_creeps_below_the_dead_zone_and_a_large_one_sticks_then_jumps);
    tcase_add_test(tests, symptom_a_light_touch_runs_away_only_up_to_the_velocity_limit);
    tcase_add_test(tests, symptom_the_spring_gives_no_force_until_connected_and_never_snaps);
    tcase_add_test(tests, symptom_a_low_damping_ratio_bounces_and_one_does_not);
    tcase_add_test(tests, symptom_clipped_forces_are_announced);
    tcase_add_test(tests, symptom_disable_holds_the_position_and_zeroes_velocity_and_torque);
    tcase_add_test(tests, disable_dynamics_moves_at_the_reference_velocity);
    tcase_add_test(tests, the_mass_floor_rewrites_no_table);
    tcase_add_test(tests, the_jog_carries_the_anchor_and_does_not_wind_up_at_a_limit);
    tcase_add_test(tests, an_offset_keeps_to_the_velocity_limit_and_gives_back_what_was_cut);
    tcase_add_test(tests, an_offset_out_of_a_limit_gains_no_speed_from_a_jog_into_it);
    tcase_add_test(tests, a_setpoint_outside_its_limits_only_moves_inward);
}
