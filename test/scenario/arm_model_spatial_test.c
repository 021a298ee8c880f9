/* The spatial arithmetic, against the C library and KDL. */
#include "base/buffer.h"
#include "kdl/bed.h"
#include "model/spatial/dexterity.h"
#include "model/spatial/polytope.h"
#include "model/spatial/trig.h"
#include "support/suite.h"

const char suite_name[] = "spatial";

START_TEST(trigonometry_agrees_with_the_c_library)
{
    struct random random = random_seeded(1);
    double worst[3] = {0};
    for (int i = 0; i < 100000; i++) {
        double angle =
            (i % 2 ? 1 : -1) * (i < 64 ? i * M_PI_4 : random_magnitude(&random, 1e-3, 1e9));
        struct sine_cosine ours = sine_cosine(angle);
        double *error = &worst[fabs(angle) > 1e6], length = random_magnitude(&random, 1e-9, 1e9);
        *error = fmax(*error, fmax(fabs(ours.sine - sin(angle)), fabs(ours.cosine - cos(angle))));
        double y = length * ours.sine, x = length * ours.cosine;
        worst[2] = fmax(worst[2], fabs(arc_tangent(y, x) - atan2(y, x)));
    }
    ck_assert_double_le(worst[0], 3e-16);
    ck_assert_double_le(worst[1], 2e-7);
    ck_assert_double_le(worst[2], 1e-15);
    ck_assert_double_eq(arc_tangent(0, 0), 0);
}

static double apart(const struct rotation *a, const struct rotation *b)
{
    return vec3_length(vec3_sub(a->x, b->x)) + vec3_length(vec3_sub(a->y, b->y)) +
           vec3_length(vec3_sub(a->z, b->z));
}

START_TEST(rotations_go_from_form_to_form_and_back)
{
    struct random random = random_seeded(2);
    for (int i = 0; i < 1000; i++) {
        struct vec3 turn = vec3_scale(i % 10 ? random_between(&random, 0, M_PI) : M_PI - 1e-9,
                                      random_direction(&random));
        struct pose pose = {.orientation = quaternion_from_vector(turn)};
        struct kdl_frame theirs = kdl_frame_of_pose((double *)&pose);
        struct rotation ours = rotation_from_quaternion(pose.orientation), axes = bed_axes(&theirs);
        struct rotation again = rotation_from_rpy(rotation_to_rpy(&ours));
        struct vec3 back = quaternion_to_vector(quaternion_from_rotation(&ours));
        ck_assert_double_le(
            apart(&ours, &axes) + apart(&ours, &again) + vec3_length(vec3_sub(back, turn)), 2e-14);
    }
}

static struct bed *random_arm(struct random *random, int count)
{
    static const char *const types[] = {"revolute", "continuous", "prismatic", "fixed"};
    struct buffer settings = {0};
    for (int entry = 1, moving = 0; moving < count; entry++) {
        int type = entry > 20 ? 0 : random_below(random, 4);
        moving += type != 3;
        buffer_printf(&settings, "chain/%d/type=%s; chain/%d/reversed=%d;", entry, types[type],
                      entry, type == 3 && entry % 2);
        for (int i = 0; i < 3; i++) {
            struct vec3 v = vec3_scale(i == 0 ? 0.3 : 2, random_direction(random));
            buffer_printf(&settings, "chain/%d/%s=%g %g %g;", entry,
                          (const char *[]){"xyz", "rpy", "axis"}[i], v.x, v.y, v.z);
        }
    }
    buffer_printf(&settings, "startPosition=");
    for (int i = 0; i < count; i++)
        buffer_printf(&settings, " %g", random_between(random, -1, 1));
    struct bed *bed = bed_create(GUIDING JOINT_LIMITS "%s", settings.data);
    buffer_free(&settings);
    return bed;
}

static double dexterity_at(const struct bed *bed, const double *positions, double *gradient)
{
    struct kinematics kinematics;
    struct dexterity dexterity;
    chain_kinematics(&bed->model.chain, positions, &bed->model.tool, &kinematics);
    dexterity_measure(&dexterity, kinematics.jacobian, bed->model.chain.count, TURN_LEVER);
    dexterity_gradient(&dexterity, kinematics.jacobian, gradient);
    return dexterity.value;
}

START_TEST(any_chain_has_kdls_jacobian_and_a_true_dexterity)
{
    struct random random = random_seeded(_i);
    int count = 1 + _i % MAX_JOINTS;
    struct bed *bed = random_arm(&random, count);
    double *positions = bed->params->start_position.at, gradient[MAX_JOINTS], unused[MAX_JOINTS];
    struct screw theirs[MAX_JOINTS];
    kdl_jacobian(bed->twin, positions, (double *)theirs);
    double value = dexterity_at(bed, positions, gradient);
    double least = kdl_least_singular_value(bed->twin, positions, TURN_LEVER);
    ck_assert(value <= least + 2e-6 && value >= least / sqrt(6));
    for (int i = 0; i < count; i++) {
        struct screw error = screw_sub(bed->state.motion.kinematics.jacobian[i], theirs[i]);
        ck_assert_double_le(screw_dot(&error, &error), 1e-27);
        positions[i] += 1e-5;
        double above = dexterity_at(bed, positions, unused);
        positions[i] -= 2e-5;
        double below = dexterity_at(bed, positions, unused);
        positions[i] += 1e-5;
        if (least > 1e-3)
            ck_assert_double_eq_tol(gradient[i], (above - below) / 2e-5, 1e-5);
    }
    /* The bed compares the forward kinematics, and watches the limits. */
    for (int round = 0; round < 5; round++)
        bed_run(bed, random_load(&random, 70, 4), 0.6);
    ck_assert_double_gt(bed->hand_work, 0.01);
    bed_destroy(bed);
}

static double excess_of(const struct polytope *polytope, const double *x, int size)
{
    double worst = -INFINITY;
    for (int i = 0; i < size; i++)
        worst = fmax(worst, fmax(x[i] - polytope->high[i], polytope->low[i] - x[i]));
    for (int k = 0; k < polytope->face_count; k++) {
        double sum = -polytope->faces[k].bound;
        for (int i = 0; i < size; i++)
            sum += polytope->faces[k].normal[i] * x[i];
        worst = fmax(worst, sum);
    }
    return worst;
}

/* A point is the nearest if no other point within lies at an acute angle from the way back. */
START_TEST(a_projection_is_within_and_nearest)
{
    struct random random = random_seeded(_i);
    int size = 1 + _i % 6;
    struct screw columns[6];
    struct symmetric metric;
    struct polytope polytope = {.face_count = random_below(&random, 9)};
    struct contacts contacts;
    double starts[30][6], ends[30][6];
    for (int i = 0; i < size; i++) {
        columns[i] = random_load(&random, 0.4, 0.4);
        columns[i].at[i] += 1;
        polytope.low[i] = -random_between(&random, 0, 1);
        polytope.high[i] = random_between(&random, 0, 1);
        for (int k = 0; k < polytope.face_count; k++) {
            polytope.faces[k].normal[i] = random_between(&random, -1, 1);
            polytope.faces[k].bound = k % 3 ? random_between(&random, 0, 0.5) : 0;
        }
    }
    symmetric_from_products(&metric, size, columns, columns);
    symmetric_factor(&metric, 1e-14);
    double worst = 0;
    for (int k = 0; k < 30; k++) {
        for (int i = 0; i < size; i++)
            ends[k][i] = starts[k][i] = random_between(&random, -2, 2);
        ck_assert(polytope_project(&polytope, &metric, ends[k], &contacts));
        worst = fmax(worst, excess_of(&polytope, ends[k], size));
        struct screw end = jacobian_times(columns, size, ends[k]);
        struct screw back = screw_sub(jacobian_times(columns, size, starts[k]), end);
        for (int other = 0; other < k; other++) {
            struct screw way = screw_sub(jacobian_times(columns, size, ends[other]), end);
            worst = fmax(worst, screw_dot(&back, &way));
        }
    }
    ck_assert_double_le(worst, 1e-9);
    polytope.faces[0] = (struct face){{1}, -2};
    polytope.face_count = 1;
    ck_assert(!polytope_project(&polytope, &metric, starts[0], &contacts));
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, trigonometry_agrees_with_the_c_library);
    tcase_add_test(tests, rotations_go_from_form_to_form_and_back);
    tcase_add_loop_test(tests, any_chain_has_kdls_jacobian_and_a_true_dexterity, 0, 2 * MAX_JOINTS);
    tcase_add_loop_test(tests, a_projection_is_within_and_nearest, 0, 24);
}
