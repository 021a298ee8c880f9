/* Guiding by hand, as KDL sees the setpoints. */
#include "kdl/bed.h"
#include "schema/warning.h"
#include "support/suite.h"

const char suite_name[] = "arm guiding";

static void place_anywhere(struct bed *bed, struct random *random)
{
    double position[MAX_JOINTS];
    for (int i = 0; i < arm_position_count(&bed->model); i++)
        position[i] = random_between(random, fmax(bed->model.min_position[i], -3),
                                     fmin(bed->model.max_position[i], 3));
    bed_place(bed, position);
}

START_TEST(untouched_it_stands_at_any_orientation)
{
    struct random random = random_seeded(_i);
    struct bed *bed = bed_create("%s gravity=1 -2 -9.5", bed_arms[_i]);
    for (int pose = 0; pose < 100; pose++) {
        place_anywhere(bed, &random);
        bed->conditions.has_reference = pose % 2;
        bed_run(bed, push(0, 0, 0), 0.02);
        struct screw moved = bed_moved(bed);
        ck_assert_double_le(sqrt(screw_dot(&moved, &moved)), 1e-15);
        ck_assert_double_le(bed->outputs.sensed_force + bed->outputs.sensed_torque, 1e-12);
    }
    bed_destroy(bed);
}

START_TEST(a_push_moves_the_tool_point_along_it_and_does_not_turn_it)
{
    struct random random = random_seeded(_i);
    struct bed *bed = bed_create("%s", bed_arms[_i % NIMBLE_ARMS]);
    struct screw hand = random_load(&random, 12, 0);
    bed_run(bed, hand, 0.6);
    ck_assert_double_le(degrees_between(bed_moved(bed).linear, hand.linear), 0.01);
    ck_assert_double_eq_tol(vec3_length(bed->twist.linear), 12. / 120, 1e-4);
    ck_assert_double_le(vec3_length(bed_moved(bed).angular), 1e-5);
    struct screw error = screw_sub(bed->twist, bed->outputs.twist);
    ck_assert_double_le(sqrt(screw_dot(&error, &error)), 1e-5);

    bed_run(bed, push(0, 0, 0), 1.5);
    ck_assert(screw_is_zero(&bed->outputs.twist));
    bed_destroy(bed);
}

START_TEST(three_joints_follow_a_push_too)
{
    struct random random = random_seeded(_i);
    struct bed *bed = bed_create("%s" LIGHT_ROTATION, bed_arms[3]);
    struct screw hand = random_load(&random, 12, 0);
    bed_run(bed, hand, 0.6);
    ck_assert_double_le(degrees_between(bed_moved(bed).linear, hand.linear), 0.1);
    ck_assert_double_eq_tol(vec3_length(bed->twist.linear), 12. / 120, 1e-3);
    bed_destroy(bed);
}

START_TEST(the_speed_rises_as_a_mass_and_damper_say)
{
    struct bed *bed = bed_create("%s", bed_arms[_i]);
    for (int tick = 1; tick <= 100; tick++) {
        bed_run(bed, push(0, 6, 0), BED_PERIOD);
        ck_assert_double_eq_tol(bed->twist.linear.y, 0.05 * (1 - exp(-tick * BED_PERIOD * 15)),
                                2e-5);
    }
    bed_destroy(bed);
}

START_TEST(a_twist_leaves_the_tool_point_and_the_next_turns_about_the_right_axis)
{
    struct bed *bed = bed_create("%s", bed_arms[_i]);
    struct vec3 start = bed_point(bed);
    bed->hand = twist(0, 0, 2.4);
    while (vec3_length(bed_moved(bed).angular) < 120 * M_PI / 180 && bed->ticks < 3000) {
        bed_tick(bed);
        ck_assert_double_le(vec3_length(vec3_sub(bed_point(bed), start)), 1e-5);
    }
    ck_assert_int_lt(bed->ticks, 3000);
    bed_run(bed, push(0, 0, 0), 1);
    bed_mark(bed);
    bed_run(bed, twist(1, 0, 0), 0.7);
    ck_assert_double_le(degrees_between(bed_moved(bed).angular, bed->hand.angular), 0.05);
    ck_assert_double_eq_tol(bed->twist.angular.x, 1. / 4, 1e-3);
    ck_assert_double_le(vec3_length(vec3_sub(bed_point(bed), start)), 1e-5);
    bed_destroy(bed);
}

START_TEST(speed_limits_hold_for_the_length_and_keep_the_direction)
{
    struct random random = random_seeded(_i);
    struct bed *bed = bed_create("%s translation/maxVelocity=0.1; rotation/maxVelocity=0.2",
                                 bed_arms[_i % NIMBLE_ARMS]);
    bed->hand = screw_of(vec3_scale(70, random_direction(&random)),
                         vec3_scale(5, random_direction(&random)));
    for (int tick = 0; tick < 250; tick++) {
        bed_tick(bed);
        ck_assert_double_le(vec3_length(bed->twist.linear), 0.1 * 1.001);
        ck_assert_double_le(vec3_length(bed->twist.angular), 0.2 * 1.001);
    }
    ck_assert_double_le(degrees_between(bed_moved(bed).linear, bed->hand.linear), 0.05);
    ck_assert_double_le(degrees_between(bed_moved(bed).angular, bed->hand.angular), 0.05);
    ck_assert_double_ge(vec3_length(bed->twist.linear), 0.09);
    ck_assert(bed->warnings & WARNING(VELOCITY_LIMIT));
    bed_destroy(bed);
}

START_TEST(a_slow_joint_slows_the_tool_without_bending_its_path)
{
    struct bed *bed = bed_create("%s joints/maxVelocity=0.1", bed_arms[_i]);
    bed_run(bed, push(-40, 40, 30), 1);
    ck_assert_double_le(vec3_length(bed->twist.linear), 0.1);
    ck_assert_double_le(degrees_between(bed_moved(bed).linear, bed->hand.linear), 0.05);
    ck_assert_double_le(vec3_length(bed_moved(bed).angular), 1e-4);
    bed_destroy(bed);
}

START_TEST(a_controlled_stop_is_straight_and_ends_at_rest)
{
    static const char *const limits[] = {"", "translation/maxAcceleration=0.6",
                                         "translation/maxJerk=8"};
    struct random random = random_seeded(_i);
    int kind = _i / NIMBLE_ARMS % 3;
    struct bed *bed = bed_create("%s %s; %s", bed_arms[_i % NIMBLE_ARMS], limits[kind],
                                 _i % NIMBLE_ARMS == 2 ? "" : "joints/maxAcceleration=15");
    bed_run(bed, random_load(&random, 20, 0), 0.55);
    struct vec3 heading = bed->twist.linear;
    bed_mark(bed);
    bed->hand = random_load(&random, 70, 3);
    bed->conditions.running = false;
    arm_stop(&bed->model, &bed->state, 50);
    int ticks = 0;
    for (; arm_is_stopping(&bed->state) && ticks < 1000; ticks++) {
        double speed = vec3_length(bed->twist.linear);
        bed_tick(bed);
        ck_assert_double_le(vec3_length(bed->twist.linear), speed + 1e-4);
        ck_assert_double_le(vec3_length(vec3_cross(bed_moved(bed).linear, vec3_unit(heading))),
                            1e-5);
    }
    double speed = vec3_length(heading), needed[] = {0.1, speed / 0.6, 2 * sqrt(speed / 8)};
    ck_assert_double_eq_tol(ticks * BED_PERIOD, needed[kind], kind ? 0.1 * needed[kind] : 1e-9);
    bed_mark(bed);
    bed_run(bed, bed->hand, 0.1);
    ck_assert_double_eq(vec3_length(bed_moved(bed).linear), 0);
    bed_destroy(bed);
}

START_TEST(it_gives_back_no_more_energy_than_it_was_given)
{
    struct random random = random_seeded(_i);
    struct bed *bed =
        bed_create("%s translation/dampingLookup/y=%d; rotation/dampingLookup/y=%g; %s",
                   bed_arms[_i % ALL_ARMS], _i < 4 ? 120 : 0, _i < 4 ? 4. : 0.,
                   _i >= 4 && _i % ALL_ARMS != 2 ? "joints/maxAcceleration=.inf" : "");
    for (int round = 0; round < 12; round++) {
        bed_run(bed, random_load(&random, random_between(&random, 2, 70), 2),
                random_between(&random, 0.05, 1));
        /* The hand takes back all that it can. */
        for (int tick = 0; tick < 150; tick++) {
            bed->hand =
                screw_of(vec3_scale(-300, bed->twist.linear), vec3_scale(-10, bed->twist.angular));
            bed_tick(bed);
        }
    }
    ck_assert_double_ge(bed->least_hand_work, -1e-9);
    ck_assert_double_gt(bed->hand_work, 0.1);
    bed_destroy(bed);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, untouched_it_stands_at_any_orientation, 0, ALL_ARMS);
    tcase_add_loop_test(tests, a_push_moves_the_tool_point_along_it_and_does_not_turn_it, 0, 12);
    tcase_add_loop_test(tests, three_joints_follow_a_push_too, 0, 4);
    tcase_add_loop_test(tests, the_speed_rises_as_a_mass_and_damper_say, 0, NIMBLE_ARMS);
    tcase_add_loop_test(tests,
                        a_twist_leaves_the_tool_point_and_the_next_turns_about_the_right_axis, 0,
                        NIMBLE_ARMS);
    tcase_add_loop_test(tests, speed_limits_hold_for_the_length_and_keep_the_direction, 0, 9);
    tcase_add_loop_test(tests, a_slow_joint_slows_the_tool_without_bending_its_path, 0, FULL_ARMS);
    tcase_add_loop_test(tests, a_controlled_stop_is_straight_and_ends_at_rest, 0, 18);
    tcase_add_loop_test(tests, it_gives_back_no_more_energy_than_it_was_given, 0, 8);
}
