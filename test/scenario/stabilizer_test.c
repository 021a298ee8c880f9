/* The stabilizer, against the simulated world's grip and wall. */
#include <stdio.h>

#include "support/rig.h"

const char suite_name[] = "stabilizer";

#define LIGHT "massLookup: 3, dampingLookup: 20, damperTorqueLimit: 10, " SPEED_LIMIT
#define STIFF_GRIP "stiffness: 5000, goal: {x: [0, 0.1], y: [0, 0.005]}"
#define HEAVY "massLookup: 25, dampingLookup: 5, " SPEED_LIMIT
#define SOFT_GRIP "stiffness: 1500, goal: {x: [0, 0.1], y: [0, 0.01]}"
#define LETS_GO ", firmness: {x: [3, 3.01], y: [1, 0]}"
#define ADDED "x/addedDamping"

static void start(bool enable, const char *world, double noise, const char *admittance_keys)
{
    char keys[1000];
    snprintf(keys, sizeof keys,
             "supervision: {oscillation: true}, stabilizer: {enable: %s, delay: 14ms}, "
             "world: {delay: 14ms, noise: %g, %s}",
             enable ? "true" : "false", noise, world);
    rig_start_axis(OFFLINE, keys, admittance_keys);
}

static double swing_over(int ticks)
{
    struct range seen = rig_run(ticks).setpoint.position;
    assert_exactly(rig.axis->fault, FAULT_NONE);
    return seen.max - seen.min;
}

static double most_damping_over(int ticks)
{
    double most = 0;
    for (int i = 0; i < ticks; i++) {
        rig_tick();
        most = greater(most, rig.model->damping);
    }
    return most;
}

static const double noises[] = {0, 0.05, 0.2};

START_TEST(without_it_a_stiff_grip_is_a_fault)
{
    start(false, "grip: {" STIFF_GRIP "}", 0, LIGHT);
    rig_run(3000);
    assert_exactly(rig.axis->fault, FAULT_OSCILLATION);
    assert_exactly(rig_read(ADDED), 0);
}
END_TEST

START_TEST(a_grip_that_stays_stiff_stays_calm)
{
    start(true, "grip: {" STIFF_GRIP "}", noises[_i], LIGHT);
    rig_run(1000);
    assert_near(rig_read(ADDED), 2.5 * 5000 * 0.0145 - 20, 25);
    assert_near(rig.model->damping, 20 + rig_read(ADDED), 1e-9);
    rig_run(1000);
    ck_assert_double_lt(swing_over(60000), 0.5e-3);
}
END_TEST

START_TEST(guiding_feels_as_tuned_before_and_after)
{
    start(true, _i % 2 ? "grip: {" STIFF_GRIP LETS_GO "}" : "", noises[_i / 2], LIGHT);
    rig_run(_i % 2 ? 20000 : 0);
    for (int stroke = 0; stroke < 10; stroke++) {
        ck_assert_double_le(most_damping_over(1500), 24);
        rig_write(FORCE, stroke % 2 ? 2 : -2);
    }
}
END_TEST

START_TEST(a_shake_feels_as_tuned)
{
    start(true, "", 0.05, LIGHT);
    for (int tick = 0; tick < 5000; tick++) {
        rig_push(5 * sin(2 * M_PI * 2.5e-3 * tick), 1);
        REQUIRE(rig.model->damping <= 24, "tick %d", tick);
        if (rig.axis->fault) {
            ck_assert_int_gt(tick, 1500); /* the watch takes a long shake for an oscillation */
            break;
        }
    }
}
END_TEST

START_TEST(the_slow_swing_is_calmed)
{
    start(true, "grip: {" SOFT_GRIP "}", noises[_i], HEAVY);
    rig_run(6000);
    ck_assert_double_lt(swing_over(2000), 0.2e-3);
    ck_assert_double_lt(swing_over(60000), 0.5e-3);
}
END_TEST

START_TEST(slow_guiding_feels_as_tuned_after_the_slow_swing)
{
    start(true, "grip: {" SOFT_GRIP ", firmness: {x: [6, 6.01], y: [1, 0]}}", noises[_i], HEAVY);
    ck_assert_double_gt(most_damping_over(6000), 150);
    rig_run(20000);
    for (int stroke = 0; stroke < 6; stroke++) {
        rig_write(FORCE, stroke % 2 ? 2 : -2);
        ck_assert_double_le(most_damping_over(3000), 6);
    }
}
END_TEST

/* A heavy mass driven to and fro looks like one in a grip of M·ω², but does not ring out. */
START_TEST(a_swing_that_is_driven_gets_only_what_stability_needs)
{
    start(true, "", 0.05, HEAVY);
    double omega = 2 * M_PI * 0.7, most = 0;
    for (int tick = 0; tick < 20000; tick++) {
        rig_push(10 * cos(omega * 1e-3 * tick), 1);
        most = greater(most, rig.model->damping);
    }
    assert_near(most, 2.5 * rig.model->mass * omega * omega * 0.0145, 5);
}
END_TEST

START_TEST(a_bounce_on_a_wall_is_calmed)
{
    start(true, "hand: 5, wall: {position: 0.005, stiffness: 20000}", 0.05, LIGHT);
    rig_run(3000);
    ck_assert_double_lt(swing_over(30000), 0.5e-3);
}
END_TEST

START_TEST(the_damper_limit_does_not_cut_what_is_added)
{
    start(true, "grip: {" STIFF_GRIP "}", 0,
          "massLookup: 3, dampingLookup: 20, damperTorqueLimit: 0.5, " SPEED_LIMIT);
    rig_run(2000);
    ck_assert_double_lt(swing_over(1000), 1e-3);
}
END_TEST

START_TEST(retunes_step_nothing_and_it_leaves_nothing_behind)
{
    start(true, "grip: {" STIFF_GRIP ", firmness: {x: [1, 1.01], y: [1, 0]}}", 0, LIGHT);
    rig_run(1200);
    double damping = rig.model->damping;
    rig_set("x/admittance/dampingLookup", "40");
    rig_set("x/stabilizer/enable", "false");
    for (int tick = 0; tick < 30000; tick++, damping = rig.model->damping) {
        rig_tick();
        REQUIRE(fabs(rig.model->damping - damping) < 0.5, "tick %d", tick);
    }
    ck_assert(rig.model->damping == 40 && rig.model->mass == 3 && rig_read(ADDED) == 0);
    ck_assert(!engine_axis(rig.engine, 0)->contact.is_in_use);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, without_it_a_stiff_grip_is_a_fault);
    tcase_add_loop_test(tests, a_grip_that_stays_stiff_stays_calm, 0, COUNT_OF(noises));
    tcase_add_loop_test(tests, guiding_feels_as_tuned_before_and_after, 0, 2 * COUNT_OF(noises));
    tcase_add_test(tests, a_shake_feels_as_tuned);
    tcase_add_loop_test(tests, the_slow_swing_is_calmed, 0, COUNT_OF(noises));
    tcase_add_loop_test(tests, slow_guiding_feels_as_tuned_after_the_slow_swing, 0,
                        COUNT_OF(noises));
    tcase_add_test(tests, a_swing_that_is_driven_gets_only_what_stability_needs);
    tcase_add_test(tests, a_bounce_on_a_wall_is_calmed);
    tcase_add_test(tests, the_damper_limit_does_not_cut_what_is_added);
    tcase_add_test(tests, retunes_step_nothing_and_it_leaves_nothing_behind);
}
