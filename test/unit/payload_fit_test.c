#include "model/arm/payload_fit.h"
#include "model/arm/sensing.h"
#include "support/arm_params.h"
#include "support/random.h"
#include "support/suite.h"

const char suite_name[] = "payload fit";

#define POSES 9
#define BIAS "sensor/bias=3 -2 5 0.1 -0.2 0.05;"

static struct arm_model stated;
static struct payload_sample samples[POSES];
static struct payload_fit fit;

static void prepare(struct arm_model *model, const char *arm, const char *settings)
{
    struct arm_params *params = arm_params_create(arm);
    arm_params_change(params, GUIDING BIAS);
    arm_params_change(params, settings);
    arm_prepare(model, params, 0.002);
    arm_params_free(params);
}

/* A machine that differs from the stated one by `real`. Only the joints in `moved` vary. */
static void measure(const char *arm, const char *real, unsigned moved, double noise, int seed)
{
    static struct arm_model machine;
    struct random random = random_seeded(seed);
    prepare(&stated, arm, "payload/mass=0; payload/center=; sensor/bias=");
    prepare(&machine, arm, real);
    for (int k = 0; k < POSES; k++) {
        struct arm_inputs inputs = {0};
        struct rotation flange;
        for (int i = 0; i < 7; i++)
            ((double *)&inputs.reference_pose)[i] = inputs.joints[i].reference_position =
                moved >> i & 1 ? random_between(&random, -2, 2) : 0.5;
        arm_flange_rotation(&machine, &(struct arm_motion){0}, &machine.tool.rotation, &inputs,
                            &flange);
        inputs.measured_wrench =
            screw_add(arm_reading_of(WRENCH_RAW, &machine.gains, &flange, (struct screw){0}),
                      machine.gains.bias);
        for (int i = 0; i < 6; i++)
            inputs.measured_wrench.at[i] +=
                random_between(&random, -noise, noise) * (i < 3 ? 1 : 0.03);
        ck_assert(payload_sample_of(&stated, &inputs, &samples[k]));
    }
    payload_fit(&stated, samples, POSES, &fit);
}

static double off_center(void)
{
    return vec3_length(vec3_sub(fit.center, (struct vec3){0.02, -0.01, 0.08}));
}

START_TEST(clean_readings_give_the_payload_and_the_bias)
{
    measure(_i % 2 ? NO_JOINTS : SIX_JOINTS, "", 0x7f, 0, _i);
    struct screw error = screw_sub(fit.bias, (struct screw){.at = {3, -2, 5, 0.1, -0.2, 0.05}});
    ck_assert_double_eq_tol(fit.mass, 1.5, 1e-12);
    ck_assert_double_le(off_center(), 1e-12);
    ck_assert_double_le(screw_dot(&error, &error), 1e-22);
    ck_assert_double_le(fit.force_residual + fit.torque_residual, 1e-12);
    ck_assert_str_eq(fit.advice, "");
}

START_TEST(noise_shows_in_the_residual_and_raises_no_doubt)
{
    measure(SIX_JOINTS, "", 0x7f, 0.17, _i);
    ck_assert_double_eq_tol(fit.mass, 1.5, 0.02);
    ck_assert_double_le(off_center(), 0.0015);
    ck_assert_double_eq_tol(fit.force_residual, 0.16, 0.07);
    ck_assert_str_eq(fit.advice, "");

    measure(SIX_JOINTS, "payload/mass=0", 0x7f, 0.17, _i);
    ck_assert_double_eq(fit.mass, 0);
    ck_assert_double_eq(vec3_length(fit.center), 0);
    ck_assert_str_eq(fit.advice, "");
}

START_TEST(the_bias_is_in_the_sensors_own_units)
{
    measure(SIX_JOINTS, "sensor/scale=-0.01", 0x7f, 0, 1);
    stated.gains.scale = screw_scale(-0.01, stated.gains.scale);
    payload_fit(&stated, samples, POSES, &fit);
    ck_assert_double_eq_tol(fit.mass, 1.5, 1e-9);
    ck_assert_double_eq_tol(fit.bias.at[2], 5, 1e-9);
}

/* Does as it is told, until the poses can tell. */
START_TEST(poses_that_cannot_tell_get_a_pose_that_helps)
{
    measure(SIX_JOINTS, "", 1, 0.05, _i);
    ck_assert_ptr_nonnull(strstr(fit.advice, "turning about the vertical"));
    for (int lacking = 2; lacking > 0; lacking--) {
        ck_assert_int_eq(fit.poses_lacking, lacking);
        const char *asked = strstr(fit.advice, "add a pose in which the sensor's ");
        ck_assert_ptr_nonnull(asked);
        char axis = asked[strlen("add a pose in which the sensor's ")];
        struct vec3 down = {axis == 'x', axis == 'y', axis == 'z'};
        samples[POSES - lacking].gravity =
            rotate(&stated.gains.sensor.rotation,
                   vec3_scale(strstr(asked, "points up") ? -9.8 : 9.8, down));
        payload_fit(&stated, samples, POSES, &fit);
    }
    ck_assert_int_eq(fit.poses_lacking, 0);
    payload_fit(&stated, samples, 0, &fit);
    ck_assert_int_eq(fit.poses_lacking, 3);
}

START_TEST(a_wrong_sign_is_named)
{
    measure(SIX_JOINTS, "sensor/scale=-1", _i % 2 ? 0x7f : 0x10, 0.1, _i);
    ck_assert_uint_eq(fit.doubts, DOUBT_SIGN);
    ck_assert_ptr_nonnull(strstr(fit.advice, "sensor/scale"));
}

START_TEST(a_wrong_rotation_is_named_with_the_right_one)
{
    static const char *const mountings[] = {
        "sensor/rpy=0.3 -0.4 1.25", "sensor/rpy=0.3 -0.4 1.1+pi/2", "sensor/rpy=0.3+pi -0.4 1.1",
        "sensor/rpy=0 pi/2 0", "sensor/rpy=-1 0.2 2; sensor/scale=-1"};
    static struct arm_model machine;
    measure(SIX_JOINTS, mountings[_i], 0x7f, 0.05, _i);
    ck_assert_uint_eq(fit.doubts, DOUBT_ROTATION | (_i == 4 ? DOUBT_SIGN : 0));
    prepare(&machine, SIX_JOINTS, mountings[_i]);
    struct rotation likely = rotation_from_rpy(fit.likely_rpy),
                    *real = &machine.gains.sensor.rotation;
    ck_assert_double_le(vec3_length(vec3_sub(likely.x, real->x)), 0.01);
    ck_assert_double_le(vec3_length(vec3_sub(likely.y, real->y)), 0.01);
}

START_TEST(a_touched_tool_and_torques_in_another_unit_are_named)
{
    measure(SIX_JOINTS, "", 0x7f, 0.05, 1);
    samples[4].reading.at[1] += 12;
    payload_fit(&stated, samples, POSES, &fit);
    ck_assert_uint_eq(fit.doubts, DOUBT_RESIDUAL);
    ck_assert_ptr_nonnull(strstr(fit.advice, "pose 5 least"));

    measure(SIX_JOINTS, "sensor/scale=1 1 1 0.001 0.001 0.001", 0x7f, 0.05, 1);
    ck_assert_uint_eq(fit.doubts, DOUBT_CENTER);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, clean_readings_give_the_payload_and_the_bias, 0, 4);
    tcase_add_loop_test(tests, noise_shows_in_the_residual_and_raises_no_doubt, 0, 20);
    tcase_add_test(tests, the_bias_is_in_the_sensors_own_units);
    tcase_add_loop_test(tests, poses_that_cannot_tell_get_a_pose_that_helps, 0, 2);
    tcase_add_loop_test(tests, a_wrong_sign_is_named, 0, 6);
    tcase_add_loop_test(tests, a_wrong_rotation_is_named_with_the_right_one, 0, 5);
    tcase_add_test(tests, a_touched_tool_and_torques_in_another_unit_are_named);
}
