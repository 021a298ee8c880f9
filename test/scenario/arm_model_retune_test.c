/* A retune glides, invents no force and breaks no limit. The bed asserts the joints' limits. */
#include "kdl/bed.h"
#include "support/suite.h"

const char suite_name[] = "arm retune";

#define UNLIMITED(arm) ((arm) == 2 ? "" : "joints/maxAcceleration=.inf;")

static double hardest_acceleration(struct bed *bed, int ticks)
{
    double hardest = 0;
    while (ticks--) {
        bed_tick(bed);
        hardest = fmax(hardest, vec3_length(bed->acceleration.linear));
    }
    return hardest;
}

/* On a light mass with no acceleration limit, where any step would show at once. */
START_TEST(a_change_glides_to_its_new_speed)
{
    static const struct {
        const char *before, *after;
        double speed;
    } changes[] = {
        {"", "translation/dampingLookup/y=60", 0.1},
        {"", "translation/dampingLookup/y=240", 0.025},
        {"", "translation/maxVelocity=0.01", 0.01},
        {"translation/maxVelocity=.inf", "translation/maxVelocity=0.01", 0.01},
        {"translation/maxVelocity=0.02", "translation/maxVelocity=.inf", 0.05},
        {"", "translation/measuredTorqueDeadZone=7", 0},
        {"translation/measuredTorqueDeadZone=7", "translation/measuredTorqueDeadZone=1", 0.05},
        {"translation/measuredTorqueDeadZone=3", "translation/measuredTorqueDeadZoneMode=subtract",
         0.025},
        {"", "free=x z", 0},
    };
    int arm = _i % NIMBLE_ARMS, change = _i / NIMBLE_ARMS;
    struct bed *bed = bed_create("%s %s translation/massLookup/y=0.05; %s", bed_arms[arm],
                                 UNLIMITED(arm), changes[change].before);
    bed_run(bed, push(0, 6, 0), 0.2);
    bed_retune(bed, "%s", changes[change].after);
    double hardest = hardest_acceleration(bed, 30);
    bed_retune(bed, "rotation/dampingLookup/y=5");
    ck_assert_double_le(fmax(hardest, hardest_acceleration(bed, 200)), 0.7);
    ck_assert_double_eq_tol(vec3_length(bed->twist.linear), changes[change].speed, 1e-5);
    bed_destroy(bed);
}

START_TEST(a_changed_payload_or_sensor_gives_no_jump)
{
    static const char *const changes[] = {"payload/mass=2.5",      "payload/center=0.1 0 0",
                                          "sensor/rpy=0.3 -0.4 2", "sensor/xyz=0.1 0 0",
                                          "gravity=0 3 -9",        "sensor/bias=5 0 0 0 0 1",
                                          "sensor/scale=1.5"};
    struct bed *bed = bed_create("%s", bed_arms[_i % ALL_ARMS]);
    bed->conditions.running = false;
    bed->bias.at[1] = 3;
    arm_tare(&bed->model, &bed->state, 1);
    bed_run(bed, push(0, 0, 0), 0.2);
    bed_run(bed, push(3, 4, 0), 0.01);
    struct screw start = bed->outputs.sensed_wrench;
    double largest = 0;
    bed_retune(bed, "%s", changes[_i / ALL_ARMS]);
    for (int tick = 0; tick < BED_RETUNE_TICKS + 5; tick++) {
        struct screw last = bed->outputs.sensed_wrench;
        bed_tick(bed);
        struct screw step = screw_sub(bed->outputs.sensed_wrench, last);
        largest = fmax(largest, sqrt(screw_dot(&step, &step)));
    }
    struct screw whole = screw_sub(bed->outputs.sensed_wrench, start);
    ck_assert_double_gt(screw_dot(&whole, &whole), 0.01);
    ck_assert_double_le(largest, 1.1 * sqrt(screw_dot(&whole, &whole)) / BED_RETUNE_TICKS);
    bed_destroy(bed);
}

START_TEST(an_untouched_arm_stands_through_a_retune)
{
    struct bed *bed = bed_create("%s free=x y z", bed_arms[_i]);
    bed_run(bed, push(0, 0, 0), 0.1);
    struct vec3 point = bed->outputs.pose.position;
    bed->tool_changed = true;
    bed_retune(bed,
               "tool/xyz=0 0.1 0.3; %s translation/massLookup/y=1; frame=tool; free=z rz;"
               "translation/stiffnessLookup/y=500; workspace/max=0.1 0.1 0.1;"
               "singularityStandOff=0.2",
               _i == 2 ? "" : "tool/rpy=1 2 3; joints/maxPosition=0.05;");
    for (int tick = 0; tick < 150; tick++) {
        struct vec3 last = bed->outputs.pose.position;
        bed_tick(bed);
        ck_assert(vec3_length(vec3_sub(bed->outputs.pose.position, last)) < 0.003);
    }
    struct screw moved = bed_moved(bed);
    ck_assert_double_le(screw_dot(&moved, &moved), 1e-30);
    ck_assert_double_eq_tol(vec3_length(vec3_sub(bed->outputs.pose.position, point)),
                            _i == 2 ? 0 : sqrt(0.03 * 0.03 + 0.12 * 0.12 + 0.18 * 0.18), 1e-12);
    bed_destroy(bed);
}

/* At 0.2 m/s and 1 m/s² the tool needs 20 mm to stop. */
START_TEST(a_nearer_wall_is_braked_for_within_the_limits)
{
    static const double gaps[] = {0.1, 0.035, 0.005, -0.05};
    struct bed *bed =
        bed_create("%s translation/maxAcceleration=1; free=x y z", bed_arms[_i % NIMBLE_ARMS]);
    bed_run(bed, push(0, -24, 0), 0.6);
    double gap = gaps[_i / NIMBLE_ARMS];
    bed_mark(bed);
    bed_retune(bed, "workspace/min=-.inf %.17g -.inf", bed_point(bed).y - gap);
    ck_assert_double_le(hardest_acceleration(bed, 700), 1.01);
    struct screw moved = bed_moved(bed);
    ck_assert_double_eq_tol(-moved.linear.y, fmax(gap, 0.0225), gap > 0.03 ? 1e-5 : 0.003);
    ck_assert_double_le(hypot(moved.linear.x, moved.linear.z) + vec3_length(moved.angular), 2e-5);
    bed_run(bed, push(0, 12, 0), 0.3);
    ck_assert_double_gt(bed->twist.linear.y, 0.09);
    bed_destroy(bed);
}

START_TEST(a_lower_acceleration_limit_does_not_carry_it_through_a_wall)
{
    struct bed *bed = bed_create("%s translation/maxAcceleration=2", bed_arms[_i]);
    double wall = bed_point(bed).y - 0.1;
    bed_retune(bed, "workspace/min=-.inf %.17g -.inf", wall);
    while (bed_point(bed).y > wall + 0.03)
        bed_run(bed, push(0, -60, 0), BED_PERIOD);
    bed_retune(bed, "translation/maxAcceleration=0.05; %s",
               _i == 2 ? "" : "joints/maxAcceleration=0.2");
    ck_assert_double_le(hardest_acceleration(bed, 200), 2.01);
    ck_assert_double_le(hardest_acceleration(bed, 2500), 0.0505);
    ck_assert_double_eq_tol(bed_point(bed).y - wall, 1e-5, 1e-5);
    bed_destroy(bed);
}

static void retune_at_random(struct bed *bed, struct random *random)
{
    static const char *const keys[] = {"translation/massLookup/y",
                                       "translation/dampingLookup/y",
                                       "rotation/massLookup/y",
                                       "rotation/dampingLookup/y",
                                       "translation/stiffnessLookup/y",
                                       "translation/maxVelocity",
                                       "rotation/maxVelocity",
                                       "translation/maxAcceleration",
                                       "translation/maxJerk",
                                       "payload/mass",
                                       "joints/maxVelocity",
                                       "joints/maxAcceleration",
                                       "joints/maxPosition"};
    static const double typical[] = {8, 120, 0.3, 4, 50, 0.2, 0.8, 2, 100, 1.5, 1, 8, 2};
    static const char *const others[] = {"free=all",           "free=x y z",
                                         "free=z rz",          "frame=tool",
                                         "frame=base",         "workspace/max=0.5 0.2 0.6",
                                         "workspace/max=2 2 2"};
    int key = random_below(random, COUNT_OF(keys) - (bed->model.chain.count ? 0 : 3));
    bed_retune(bed, "%s=%g; %s", keys[key], typical[key] * random_magnitude(random, 0.2, 5),
               random_chance(random, 0.3) ? others[random_below(random, COUNT_OF(others))] : "");
}

START_TEST(anything_at_any_time_keeps_the_joints_limits_and_can_be_stopped)
{
    struct random random = random_seeded(_i);
    struct bed *bed = bed_create("%s", bed_arms[_i % ALL_ARMS]);
    for (int round = 0; round < 120; round++) {
        retune_at_random(bed, &random);
        bed->inputs.jog = random_load(&random, 0.2 * random_chance(&random, 0.3), 0);
        if (random_chance(&random, 0.1))
            bed->inputs.target = bed->outputs.pose;
        bed_run(bed, random_load(&random, 70, 4), random_magnitude(&random, 0.002, 1.5));
        if (random_chance(&random, 0.2)) {
            arm_stop(&bed->model, &bed->state, 1 + random_below(&random, 100));
            for (int ticks = 0; arm_is_stopping(&bed->state); ticks++) {
                ck_assert(ticks < 3000);
                bed_tick(bed);
            }
            ck_assert(screw_is_zero(&bed->outputs.twist));
        }
    }
    bed_destroy(bed);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_change_glides_to_its_new_speed, 0, 9 * NIMBLE_ARMS);
    tcase_add_loop_test(tests, a_changed_payload_or_sensor_gives_no_jump, 0, 7 * ALL_ARMS);
    tcase_add_loop_test(tests, an_untouched_arm_stands_through_a_retune, 0, ALL_ARMS);
    tcase_add_loop_test(tests, a_nearer_wall_is_braked_for_within_the_limits, 0, 4 * NIMBLE_ARMS);
    tcase_add_loop_test(tests, a_lower_acceleration_limit_does_not_carry_it_through_a_wall, 0,
                        NIMBLE_ARMS);
    tcase_add_loop_test(tests, anything_at_any_time_keeps_the_joints_limits_and_can_be_stopped, 0,
                        12);
}
