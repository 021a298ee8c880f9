/* An actuator without a rate limit or ends of travel: in motion, in a stop and in a retune. */
#include "support/rig.h"

const char suite_name[] = "no_limit";

#define FREE                                                                                       \
    "actuator: {wn_fin: 20, z_fin: 1, fin_min: -Inf, fin_max: Inf, fin_maxrate: Inf, substeps: 8}"

START_TEST(it_is_the_linear_system)
{
    /* With a neighbour it goes through the vector kernel. */
    rig_start_axes(OFFLINE, "{name: x, " FREE "}%s", _i ? ", {name: y, " ACTUATOR "}" : "");
    rig_write(DEMAND, -1000);
    ck_assert_uint_eq(rig_run(101).warnings, 0);
    assert_near(rig.actuator->position, -1000 * (1 - 3 * exp(-2)), 1e-8);
}
END_TEST

START_TEST(a_stop_ramps_to_rest_in_its_time)
{
    rig_start_axes(OFFLINE, "{name: x, " FREE "}");
    rig_write(DEMAND, 10);
    rig_run(50);
    double speed = rig.actuator->velocity;
    rig_write("x/run", 0);
    ck_assert_double_lt(rig_run(101).actuator.velocity_step, 1.01 * speed / 100);
    assert_exactly(rig.actuator->velocity, 0);
    ck_assert(rig.actuator->position > 5 && rig.actuator->position < 7);
}
END_TEST

START_TEST(a_new_rate_limit_is_ramped_to)
{
    rig_start_axes(OFFLINE, "{name: x, " FREE "}");
    rig_write(DEMAND, 100);
    rig_run(5);
    ck_assert(rig_set("x/actuator/rateLimit", "2"));
    rig_run(1);
    double speed = rig.actuator->velocity;
    ck_assert_double_gt(speed, 100);
    ck_assert_double_lt(rig_run(200).actuator.velocity_step, speed / 250);
    rig_run(800);
    assert_near(rig.actuator->velocity, 2, 1e-3);
}
END_TEST

START_TEST(limits_can_be_lifted_and_set_again_within_one_glide)
{
    rig_start_axes(OFFLINE, "{name: x, " ACTUATOR "}%s", _i ? ", {name: y, " FREE "}" : "");
    rig_write(DEMAND, 3);
    rig_run(100);
    ck_assert(rig_set("x/actuator/rateLimit", "Inf") && rig_set("x/actuator/fin_max", "1e20"));
    struct extremes lifted = rig_run(300);
    ck_assert_double_gt(lifted.actuator.velocity.max, 100);
    ck_assert_uint_eq(lifted.warnings, 0);
    assert_near(rig.actuator->position, 3, 1e-9);

    ck_assert(!rig_set("x/actuator/fin_max", "2"));
    ck_assert(rig_set("x/actuator/fin_max", "4") && rig_set("x/actuator/rateLimit", "0.5"));
    rig_write(DEMAND, 0);
    assert_near(rig_run(600).actuator.velocity.min, -0.5, 1e-9);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, it_is_the_linear_system, 0, 2);
    tcase_add_test(tests, a_stop_ramps_to_rest_in_its_time);
    tcase_add_test(tests, a_new_rate_limit_is_ramped_to);
    tcase_add_loop_test(tests, limits_can_be_lifted_and_set_again_within_one_glide, 0, 2);
}
