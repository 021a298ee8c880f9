/* The spring, the jog, tables, the sensor, tare and the simulated world. */
#include "kdl/bed.h"
#include "model/arm/world.h"
#include "schema/warning.h"
#include "support/suite.h"

const char suite_name[] = "arm inputs";

#define SPRING "translation/stiffnessLookup/y=400; rotation/stiffnessLookup/y=12;"

static double speed_under(struct bed *bed, struct screw hand)
{
    bed_run(bed, hand, 1);
    double speed = vec3_length(bed->twist.linear);
    bed_place(bed, bed->params->start_position.at);
    return speed;
}

START_TEST(a_state_and_inputs_of_zeros_are_harmless)
{
    struct bed *bed = bed_create("%s" SPRING, bed_arms[_i]);
    struct arm_state state = {0};
    struct arm_inputs inputs = {.measured_wrench.at[0] = 50};
    arm_stop(&bed->model, &state, 10);
    arm_retune(&bed->model, &bed->model, &state, 10);
    arm_step(&bed->model, &state, &inputs, &bed->conditions, &bed->outputs);
    ck_assert(!state.motion.placed && !arm_is_stopping(&state));
    ck_assert(screw_is_zero(&bed->outputs.twist));
    ck_assert(!arm_place(&bed->model, &state, (double[7]){0, NAN}));
    ck_assert(arm_place(&bed->model, &state, (double[7]){0}) == (bed->model.chain.count > 0));

    bed_run(bed, push(0, 0, 0), 0.2);
    ck_assert_double_eq(vec3_length(bed_moved(bed).linear), 0);
    bed_destroy(bed);
}

START_TEST(the_spring_takes_the_tool_to_its_target_within_the_limits)
{
    struct bed *bed = bed_create("%s" SPRING "translation/maxVelocity=0.1", bed_arms[_i]);
    bed_tick(bed);
    struct pose *target = &bed->inputs.target;
    struct screw way = {.at = {-0.1, 0.15, 0.1, 0.2, -0.1, 0.5}};
    target->position = vec3_add(bed->outputs.pose.position, way.linear);
    target->orientation = quaternion_scale(
        -2, quaternion_times(quaternion_from_vector(way.angular), bed->outputs.pose.orientation));
    for (int tick = 0; tick < 3000; tick++) {
        bed_tick(bed);
        ck_assert(vec3_length(bed->twist.linear) <= 0.1001);
    }
    struct screw error = screw_sub(bed_moved(bed), way);
    ck_assert_double_le(sqrt(screw_dot(&error, &error)), 1e-6);

    bed_mark(bed);
    bed_run(bed, screw_of((struct vec3){8, 0, 0}, (struct vec3){0, 1.2, 0}), 4);
    ck_assert_double_eq_tol(bed_moved(bed).linear.x, 8. / 400, 1e-6);
    ck_assert_double_eq_tol(bed_moved(bed).angular.y, 1.2 / 12, 1e-5);
    bed_destroy(bed);
}

START_TEST(a_hand_can_overcome_a_limited_spring)
{
    struct bed *bed = bed_create("%s" SPRING "translation/springTorqueLimit=6", bed_arms[2]);
    bed->inputs.target = bed->inputs.reference_pose;
    bed_run(bed, push(18, 0, 0), 2);
    ck_assert_double_eq_tol(bed->twist.linear.x, 12. / 120, 1e-6);
    ck_assert(bed->warnings & WARNING(SPRING_LIMIT));
    bed_destroy(bed);
}

START_TEST(a_stiff_spring_and_a_steep_damper_settle_on_a_light_mass)
{
    struct bed *bed = bed_create("%s translation/massLookup/y=0.01; %s", bed_arms[2],
                                 _i ? "translation/dampingLookup/x=0.05 0.06;"
                                      "translation/dampingLookup/y=20 2000"
                                    : "translation/stiffnessLookup/y=1e6");
    bed->inputs.target = bed->inputs.reference_pose;
    bed_run(bed, push(0, 56.1, 0), 1);
    ck_assert_double_eq_tol(_i ? bed->twist.linear.y : bed_moved(bed).linear.y,
                            _i ? 0.055035 : 56.1e-6, _i ? 1e-4 : 1e-9);
    ck_assert_double_le(vec3_length(bed->acceleration.linear), 1e-6);
    bed_destroy(bed);
}

START_TEST(the_jog_is_added_in_the_axes_of_the_frame)
{
    struct bed *bed = bed_create("%s frame=tool; free=x y z", bed_arms[_i]);
    struct rotation axes = bed_axes(&bed->tool);
    bed->inputs.jog = (struct screw){.at = {0, 0, -0.05, 0.3, 0, 0}};
    bed_run(bed, push(0, 6, 0), 1);
    struct vec3 expected = vec3_step((struct vec3){0, 0.05, 0}, -0.05, axes.z);
    ck_assert_double_le(vec3_length(vec3_sub(bed->twist.linear, expected)), 1e-5);
    ck_assert_double_le(vec3_length(bed_moved(bed).angular), 1e-6);
    bed->inputs.jog = (struct screw){0};
    bed_run(bed, bed->hand, 0.04);
    ck_assert_double_le(vec3_length(vec3_sub(bed->twist.linear, (struct vec3){0, 0.05, 0})), 2e-3);
    bed_destroy(bed);
}

START_TEST(a_jog_into_a_wall_slides_along_it_and_does_not_spring_back)
{
    struct bed *bed = bed_create("%s", bed_arms[_i]);
    struct vec3 start = bed_point(bed);
    bed_retune(bed,
               "workspace/halfSpaces/1/point=%.17g %.17g 0; workspace/halfSpaces/1/normal=2 -1 0",
               start.x - 0.005, start.y);
    bed->inputs.jog.linear.x = -0.1;
    bed_run(bed, push(0, 0, 0), 1);
    ck_assert_double_eq_tol(vec3_length(bed->twist.linear), 0.1 / sqrt(5), 1e-4);
    ck_assert_double_eq(bed->outputs.held_by_walls, 1 << BOX_WALLS);
    bed->inputs.jog.linear.x = 0;
    bed_mark(bed);
    bed_run(bed, push(0, 0, 0), 1);
    ck_assert_double_le(vec3_length(bed_moved(bed).linear), 1e-3);
    bed_destroy(bed);
}

START_TEST(tables_factors_and_directions_set_the_feel)
{
    struct bed *bed = bed_create("%s translation/dampingLookup/perDirection=1 2 4", bed_arms[2]);
    ck_assert_double_eq_tol(speed_under(bed, push(12, 0, 0)), 0.1, 1e-6);
    ck_assert_double_eq_tol(speed_under(bed, push(0, 0, 12)), 0.025, 1e-6);
    bed->inputs.damping_factor = 2;
    ck_assert_double_eq_tol(speed_under(bed, push(0, 12, 0)), 0.025, 1e-6);
    bed_retune(bed, "translation/dampingLookup/y=1; translation/dampingLookup/perDirection=60 1 1");
    ck_assert_double_eq_tol(speed_under(bed, push(12, 0, 0)), 0.1, 1e-5);

    bed_retune(bed, "translation/dampingLookup/x=0 1; translation/dampingLookup/y=1 3;"
                    "translation/dampingLookup/input=some/signal");
    bed->conditions.table_inputs[LINEAR][ARM_DAMPING] = 0.5;
    ck_assert_double_eq_tol(speed_under(bed, push(12, 0, 0)), 0.05, 1e-6);
    bed_destroy(bed);

    bed =
        bed_create("%s translation/massLookup/x=0 10; translation/massLookup/y=10 30", bed_arms[2]);
    bed->inputs.virtual_mass = 5;
    bed->inputs.mass_factor = 3;
    bed_run(bed, push(6, 0, 0), BED_PERIOD);
    ck_assert_double_eq_tol(bed->acceleration.linear.x, 0.1, 1e-3);
    bed_destroy(bed);
}

START_TEST(the_dead_zone_acts_on_the_length)
{
    struct bed *bed = bed_create("%s translation/measuredTorqueDeadZone=5;"
                                 "translation/measuredTorqueDeadZoneMode=%s",
                                 bed_arms[2], _i ? "subtract" : "gate");
    ck_assert_double_eq(speed_under(bed, push(2.8, 2.8, 2.8)), 0);
    bed_run(bed, push(4, 4, 7), 1.5);
    ck_assert_double_eq_tol(vec3_length(bed->twist.linear), (_i ? 4. : 9.) / 120, 1e-8);
    ck_assert_double_le(degrees_between(bed->twist.linear, bed->hand.linear), 1e-6);
    bed_destroy(bed);
}

static void assert_senses(const struct bed *bed, struct screw load)
{
    struct screw error = screw_sub(bed->outputs.sensed_wrench, load);
    ck_assert_double_le(sqrt(screw_dot(&error, &error)), 1e-9);
}

START_TEST(gravity_is_taken_from_where_the_machine_is)
{
    struct bed *bed = bed_create("%s", bed_arms[_i]);
    struct arm_state elsewhere = {0};
    bed->conditions.running = false;
    bed_run(bed, (struct screw){.at = {1, 2, 3, 0.4, 0.5, 0.6}}, BED_PERIOD);
    assert_senses(bed, bed->hand);
    arm_step(&bed->model, &elsewhere, &bed->inputs, &bed->conditions, &bed->outputs);
    assert_senses(bed, bed->hand);
    ck_assert(arm_place(&bed->model, &elsewhere, (double[7]){0.1, 1, 1, 1, 1, 1, 1}));
    arm_step(&bed->model, &elsewhere, &bed->inputs, &bed->conditions, &bed->outputs);
    assert_senses(bed, bed->hand);
    ck_assert_double_gt(bed->outputs.following_error, 0.3);
    bed_destroy(bed);
}

START_TEST(a_wrench_in_base_axes_is_moved_to_the_tool_point)
{
    struct bed *bed =
        bed_create("%s sensor/xyz=; sensor/rpy=; payload/mass=0; tool/rpy=; sensor/wrench=%s",
                   bed_arms[_i / 2], _i % 2 ? "baseAtFlange" : "baseAtTool");
    struct rotation axes = bed_axes(&bed->tool);
    struct vec3 force = {3, -4, 5}, lever = rotate(&axes, (struct vec3){0.03, -0.02, 0.12});
    bed->reads_by_itself = true;
    bed->inputs.measured_wrench = screw_of(force, vec3_scale(_i % 2, vec3_cross(lever, force)));
    bed_tick(bed);
    assert_senses(bed, (struct screw){.linear = force});
    bed_destroy(bed);
}

START_TEST(an_unusable_reading_is_no_load)
{
    struct bed *bed = bed_create("%s", bed_arms[_i]);
    bed->reads_by_itself = true;
    bed->conditions.wrench_usable = false;
    bed_run(bed, push(0, 0, 0), 0.3);
    ck_assert_double_eq(vec3_length(bed_moved(bed).linear), 0);
    arm_tare(&bed->model, &bed->state, 50);
    bed_run(bed, push(0, 0, 0), 0.3);
    ck_assert(screw_is_zero(&bed->state.sensing.tare) && !bed->outputs.taring);
    bed_destroy(bed);
}

START_TEST(tare_stops_the_arm_and_takes_out_the_bias_but_not_the_payload)
{
    struct bed *bed = bed_create("%s sensor/bias=1 1 1 0 0 0", bed_arms[_i]);
    bed->bias = (struct screw){.at = {6, -4, 9, 0.3, 0.2, -0.1}};
    bed_run(bed, push(0, 0, 0), 0.3);
    ck_assert_double_gt(vec3_length(bed->twist.linear), 0.05);

    arm_tare(&bed->model, &bed->state, 50);
    bed_run(bed, push(0, 0, 0), 0.1);
    bed_mark(bed);
    for (int tick = 0; tick < 50; tick++) {
        /* Noise that averages out, and readings that must not count. */
        bed->conditions.wrench_usable = tick % 10 > 1;
        bed_run(bed, push(tick % 10 < 2 ? 500 : tick % 2 ? 5 : -5, 0, 0), BED_PERIOD);
        ck_assert(bed->outputs.taring == (tick < 49));
        if (tick < 49)
            ck_assert_double_eq(vec3_length(bed_moved(bed).linear), 0);
    }
    bed_run(bed, twist(1.5, 1, 0), 1);
    ck_assert_double_gt(vec3_length(bed_moved(bed).angular), 0.3);
    assert_senses(bed, bed->hand);
    bed_destroy(bed);
}

START_TEST(the_low_pass_has_its_corner)
{
    struct bed *bed = bed_create("%s sensor/lowPassOmega=20", bed_arms[2]);
    bed_tick(bed);
    bed_run(bed, push(10, 0, 0), 0.05);
    ck_assert_double_eq_tol(bed->outputs.sensed_wrench.linear.x, 10 * (1 - exp(-1)), 1e-9);
    ck_assert_double_eq_tol(bed->outputs.sensed_force, 10, 1e-9);
    bed_destroy(bed);
}

static struct arm_world_model world;
static struct arm_world_state world_state;

static void run_in_world(struct bed *bed, int ticks)
{
    bed->reads_by_itself = true;
    arm_world_prepare(&world, &bed->params->world, BED_PERIOD);
    while (ticks--) {
        bed->inputs.measured_wrench = arm_world_step(&world, &world_state, &bed->model, &bed->state,
                                                     &bed->inputs, true, (double[6]){0});
        bed_tick(bed);
    }
}

START_TEST(the_world_reads_as_a_real_sensor_would)
{
    struct bed *bed = bed_create("%s world/hand/fy/y=7; world/hand/tx/y=0.4; world/delay=6ms;"
                                 "world/bias=0 0 2 0 0 0",
                                 bed_arms[_i]);
    world_state = (struct arm_world_state){0};
    for (int tick = 0; tick < 20; tick++) {
        struct screw expected, hand = {.at = {0, 7 * (tick >= 3), 0, 0.4 * (tick >= 3), 0, 0}};
        kdl_reading(bed->twin, &bed->tool, hand.at, bed->weight, bed->center, expected.at);
        expected.at[2] += 2;
        run_in_world(bed, 1);
        struct screw error = screw_sub(bed->inputs.measured_wrench, expected);
        ck_assert_double_le(screw_dot(&error, &error), 1e-20);
    }
    bed_destroy(bed);
}

START_TEST(the_worlds_hand_rests_the_tool_on_its_plane)
{
    struct bed *bed = bed_create("%s world/hand/fz/y=-10; world/noise=0.1; world/torqueNoise=0.005;"
                                 "world/plane/stiffness=5000",
                                 bed_arms[_i]);
    double table = bed_point(bed).z - 0.03, square = 0;
    world_state = (struct arm_world_state){0};
    bed_retune(bed, "world/plane/point=0 0 %.17g", table);
    run_in_world(bed, 1500);
    ck_assert_double_eq_tol(bed_point(bed).z, table - 10. / 5000, 1. / 5000);
    for (int tick = 0; tick < 1000; tick++) {
        run_in_world(bed, 1);
        square += pow(bed->outputs.sensed_wrench.linear.x, 2);
    }
    ck_assert_double_eq_tol(sqrt(square / 1000), 0.1, 0.01);
    bed_destroy(bed);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_state_and_inputs_of_zeros_are_harmless, 0, ALL_ARMS);
    tcase_add_loop_test(tests, the_spring_takes_the_tool_to_its_target_within_the_limits, 0,
                        NIMBLE_ARMS);
    tcase_add_test(tests, a_hand_can_overcome_a_limited_spring);
    tcase_add_loop_test(tests, a_stiff_spring_and_a_steep_damper_settle_on_a_light_mass, 0, 2);
    tcase_add_loop_test(tests, the_jog_is_added_in_the_axes_of_the_frame, 0, NIMBLE_ARMS);
    tcase_add_loop_test(tests, a_jog_into_a_wall_slides_along_it_and_does_not_spring_back, 0,
                        NIMBLE_ARMS);
    tcase_add_test(tests, tables_factors_and_directions_set_the_feel);
    tcase_add_loop_test(tests, the_dead_zone_acts_on_the_length, 0, 2);
    tcase_add_loop_test(tests, gravity_is_taken_from_where_the_machine_is, 0, ALL_ARMS);
    tcase_add_loop_test(tests, a_wrench_in_base_axes_is_moved_to_the_tool_point, 0,
                        2 * NIMBLE_ARMS);
    tcase_add_loop_test(tests, an_unusable_reading_is_no_load, 0, ALL_ARMS);
    tcase_add_loop_test(tests, tare_stops_the_arm_and_takes_out_the_bias_but_not_the_payload, 0,
                        NIMBLE_ARMS);
    tcase_add_test(tests, the_low_pass_has_its_corner);
    tcase_add_loop_test(tests, the_world_reads_as_a_real_sensor_would, 0, ALL_ARMS);
    tcase_add_loop_test(tests, the_worlds_hand_rests_the_tool_on_its_plane, 0, ALL_ARMS);
}
