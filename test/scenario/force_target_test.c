/* An axis that is told to press: the search, the touch, the hold, and every way to end them. */
#include <stdio.h>

#include "support/rig.h"

const char suite_name[] = "force target";

#define TARGET "x/forceTarget"
#define CONTROL                                                                                    \
    "forceControl: {approachSpeed: 0.015, contactForce: 2, contactStiffness: 70000, delay: 14ms, " \
    "maxSearch: 0.02}"
#define FACE 0.005

static double wall_stiffness;

static void start_before_wall(double stiffness, const char *more_wall, const char *delay,
                              const char *axis_keys, const char *admittance_keys)
{
    char keys[1000];
    snprintf(keys, sizeof keys,
             CONTROL ", world: {wall: {position: %g, stiffness: %g, %s}, delay: %s}, %s", FACE,
             stiffness, more_wall, delay, axis_keys);
    rig_start_running(keys, admittance_keys);
    wall_stiffness = stiffness;
    rig_write(TARGET, 20);
}

static void start(const char *axis_keys, const char *admittance_keys)
{
    start_before_wall(70000, "", "14ms", axis_keys, admittance_keys);
}

static struct range forces_over(int ticks)
{
    struct range seen = {INFINITY, -INFINITY};
    for (int i = 0; i < ticks; i++) {
        rig_tick();
        double force = -rig.model->sensed_force;
        seen = (struct range){lesser(seen.min, force), greater(seen.max, force)};
    }
    return seen;
}

static void assert_holds(double force, double tolerance, int ticks)
{
    struct range seen = forces_over(ticks);
    assert_near(seen.min, force, tolerance);
    assert_near(seen.max, force, tolerance);
    assert_exactly(rig_read("x/inContact"), 1);
    assert_exactly(rig.axis->state, STATE_RUNNING);
}

static void run_to_face(void)
{
    for (int i = 0; rig.setpoint->position < FACE; i++) {
        REQUIRE(i < 2000 && !rig_read("x/inContact"), "tick %d", i);
        rig_tick();
    }
}

START_TEST(it_approaches_touches_and_holds)
{
    start("supervision: {oscillation: true}", _i ? "maxJerk: 2000" : "");
    run_to_face();
    assert_near(rig.setpoint->velocity, 0.015, 1e-12);
    ck_assert_double_le(forces_over(500).max, 24);
    assert_holds(20, 0.5, 3000);
}
END_TEST

START_TEST(it_presses_downward_with_either_sign_of_sensor)
{
    rig_start_running(CONTROL ", world: {wall: {position: -0.005, side: below, stiffness: 70000}}",
                      _i ? "useNegativeCoefficients: false" : "");
    rig_write(TARGET, -20);
    rig_run(3000);
    assert_near(rig.setpoint->position, -0.005 - 20.0 / 70000, 1e-6);
}
END_TEST

START_TEST(it_settles_on_another_surface_through_more_delay)
{
    static const double stiffnesses[] = {3500, 20000, 70000, 140000};
    start_before_wall(stiffnesses[_i / 2], "", _i % 2 ? "21ms" : "7ms", "", "");
    rig_run(9000);
    assert_holds(20, 0.1, 1000);
}
END_TEST

START_TEST(its_own_filters_and_actuator_count_as_delay)
{
    start(FOLLOWER ", sensor: {lowPassOmega: 20}", "");
    const struct axis_plan *plan = &axis_at(&rig.config->engine, 0)->plan;
    assert_near(plan->force_control.lag, 0.0145 + 0.0495 + 2 * 0.7 / 150, 1e-4);
    rig_run(9000);
    assert_holds(20, 0.5, 1000);
}
END_TEST

START_TEST(it_follows_a_moving_surface)
{
    start_before_wall(
        70000, _i ? "motion: {x: [1, 11], y: [0, 0.05]}" : "motion: {x: [1, 11], y: [0, -0.05]}",
        "14ms", "", "");
    rig_run(3500);
    assert_holds(20, 0.2, 5000);
    assert_near(rig.setpoint->velocity, _i ? 0.005 : -0.005, 1e-6);
}
END_TEST

START_TEST(a_lost_contact_is_found_again_as_gently)
{
    start_before_wall(70000, "motion: {x: [2, 2.001], y: [0, 0.018]}", "14ms", "", "");
    rig_run(2300);
    assert_exactly(rig_read("x/inContact"), 0);
    ck_assert_double_le(forces_over(2000).max, 24);
    assert_holds(20, 0.5, 500);
}
END_TEST

START_TEST(a_target_below_the_contact_force_holds)
{
    start("", "");
    rig_write(TARGET, 0.5);
    rig_run(6000);
    assert_holds(0.5, 0.05, 1000);
}
END_TEST

START_TEST(finding_nothing_is_a_fault)
{
    static const char *const limits[] = {"", "positionIntegrator: {outputMax: 0.01}",
                                         "positionIntegrator: {outputMax: 0.01}, maxJerk: 50"};
    start_before_wall(0, "", "0", "", limits[_i]);
    rig_run_until(STATE_FAULTED);
    assert_exactly(rig.axis->fault, FAULT_NO_CONTACT);
    assert_near(rig.setpoint->position, _i ? 0.01 : 0.02, 5e-5);
    assert_near(rig.axis->fault_detail, rig.setpoint->position, 5e-5);
}
END_TEST

START_TEST(pauses_do_not_lengthen_the_search)
{
    start_before_wall(0, "", "0", "", "");
    for (int i = 0; i < 20; i++) {
        rig_run(100);
        rig.frame.units[0].events |= EVENT_BRAKE;
    }
    assert_exactly(rig.axis->fault, FAULT_NO_CONTACT);
    assert_near(rig.setpoint->position, 0.02, 5e-4);
}
END_TEST

enum ending {
    RUN_CLEARED,
    TARGET_AND_RUN_CLEARED,
    LINK_LOST,
    FORCE_BAD,
    SWITCHED_OFF,
    ENDING_COUNT
};

/* An ordinary stop from the approach would go on for 0.75 mm, which is 52 N. */
START_TEST(nothing_presses_on)
{
    start("watchdog: {timeout: 2ms}", "");
    run_to_face();
    if (_i == TARGET_AND_RUN_CLEARED)
        rig_write(TARGET, 0);
    if (_i <= TARGET_AND_RUN_CLEARED)
        rig_write("x/run", 0);
    if (_i == FORCE_BAD)
        rig_write(FORCE, NAN);
    if (_i == SWITCHED_OFF)
        rig_set("x/admittance/enable", "false");
    rig.silent = _i == LINK_LOST;
    ck_assert_double_lt((rig_run(1000).setpoint.position.max - FACE) * wall_stiffness, 5);
}
END_TEST

START_TEST(a_bad_force_is_no_lost_contact)
{
    start("watchdog: {timeout: 0}", "");
    rig_run(2000);
    ck_assert_double_lt(rig_push(NAN, 1000).setpoint.position_step, 1e-12);
    rig_write(FORCE, 0);
    assert_holds(20, 0.1, 500);
}
END_TEST

START_TEST(it_resumes_after_a_stop_and_a_retune_with_no_bump)
{
    start("", "");
    rig_run(3000);
    rig_write("x/run", 0);
    rig_run(500);
    assert_exactly(rig_read("x/inContact"), 1);
    rig_write("x/run", 1);
    assert_holds(20, 0.05, 500);
    rig_set("x/forceControl/contactStiffness", "100000");
    rig_set("x/admittance/dampingLookup", "10");
    assert_holds(20, 0.05, 1000);
}
END_TEST

START_TEST(a_tare_is_refused_while_it_leans_on_the_surface)
{
    start("", "");
    rig_run(2000);
    rig_write("x/run", _i);
    rig_run(100);
    rig_command("x/tare");
    ck_assert_int_eq(rig.engine->units[0].refusals[COMMAND_TARE], REFUSAL_PRESSING);
    rig_write("x/run", 1);
    rig_run(1000);
    assert_near((rig.setpoint->position - FACE) * wall_stiffness, 20, 0.1);
}
END_TEST

START_TEST(nothing_winds_up_against_a_limit)
{
    start("", SPEED_LIMIT);
    rig_run(2000);
    rig_write("x/slowPositive", 1);
    rig_write(TARGET, 30);
    rig_run(5000);
    rig_write("x/slowPositive", 0);
    ck_assert_double_lt(forces_over(2000).max, 32);
    assert_holds(30, 0.1, 100);
}
END_TEST

START_TEST(it_takes_over_from_a_jog_and_hands_back_with_no_jolt)
{
    start_before_wall(0, "", "0", "", SPEED_LIMIT ", stiffnessLookup: 400");
    rig_write(TARGET, 0);
    rig_write(SPRING, 1);
    rig_write(JOG, 0.2);
    rig_run(100);
    rig_write(TARGET, 20);
    ck_assert_double_lt(rig_run(300).setpoint.velocity_step, 0.002);
    assert_near(rig.setpoint->velocity, 0.015, 1e-12);
    assert_near(rig.model->spring_force, 0, 1e-9);
    rig_write(TARGET, 0);
    ck_assert_double_lt(rig_run(2000).setpoint.velocity_step, 0.0021);
    assert_near(rig.setpoint->velocity, 0.2, 1e-6);
}
END_TEST

START_TEST(without_its_section_a_target_only_warns)
{
    rig_start_running("", "");
    rig_write(TARGET, 20);
    assert_exactly(rig_run(100).setpoint.position_step, 0);
    assert_warns(NO_FORCE_CONTROL);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, it_approaches_touches_and_holds, 0, 2);
    tcase_add_loop_test(tests, it_presses_downward_with_either_sign_of_sensor, 0, 2);
    tcase_add_loop_test(tests, it_settles_on_another_surface_through_more_delay, 0, 8);
    tcase_add_test(tests, its_own_filters_and_actuator_count_as_delay);
    tcase_add_loop_test(tests, it_follows_a_moving_surface, 0, 2);
    tcase_add_test(tests, a_lost_contact_is_found_again_as_gently);
    tcase_add_test(tests, a_target_below_the_contact_force_holds);
    tcase_add_loop_test(tests, finding_nothing_is_a_fault, 0, 3);
    tcase_add_test(tests, pauses_do_not_lengthen_the_search);
    tcase_add_loop_test(tests, nothing_presses_on, 0, ENDING_COUNT);
    tcase_add_test(tests, a_bad_force_is_no_lost_contact);
    tcase_add_test(tests, it_resumes_after_a_stop_and_a_retune_with_no_bump);
    tcase_add_loop_test(tests, a_tare_is_refused_while_it_leans_on_the_surface, 0, 2);
    tcase_add_test(tests, nothing_winds_up_against_a_limit);
    tcase_add_test(tests, it_takes_over_from_a_jog_and_hands_back_with_no_jolt);
    tcase_add_test(tests, without_its_section_a_target_only_warns);
}
