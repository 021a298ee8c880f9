/* Force targets, the stabilizer, payloadMass and slowing, against the arm's own world. */
#include "kdl/bed.h"
#include "model/arm/check.h"
#include "model/arm/world.h"
#include "schema/warning.h"
#include "support/suite.h"

const char suite_name[] = "arm contact";

#define PRESSING                                                                                   \
    "forceControl/approachSpeed=0.015; forceControl/contactStiffness=70000;"                       \
    "forceControl/delay=14ms; forceControl/maxSearch=0.02; world/delay=14ms;"
#define CALMING "stabilizer/enable=true; stabilizer/delay=14ms; world/delay=14ms;"
#define LIGHT "translation/massLookup/y=3; translation/dampingLookup/y=20;"
#define G 9.80665

static struct arm_world_model world;
static struct arm_world_state world_state;

static struct bed *in_world(struct bed *bed)
{
    arm_world_prepare(&world, &bed->params->world, BED_PERIOD);
    world_state = (struct arm_world_state){0};
    bed->reads_by_itself = true;
    bed->conditions.load_ticks = BED_RETUNE_TICKS;
    return bed;
}

/* A plane `gap` m from the tool point. */
static void put_plane(const struct bed *bed, struct vec3 normal, double gap, double stiffness)
{
    world.plane_normal = normal;
    world.plane_point = vec3_step(bed_point(bed), -gap, normal);
    world.stiffness = stiffness;
}

static struct bed *over_floor(int arm, const char *more, double stiffness)
{
    struct bed *bed = in_world(bed_create("%s" PRESSING "%s", bed_arms[arm], more));
    put_plane(bed, (struct vec3){0, 0, 1}, 0.005, stiffness);
    bed->inputs.force_target.linear.z = -20;
    return bed;
}

/* By KDL's tool point, with no delay. */
static double plane_force_at(struct vec3 point)
{
    double depth = vec3_dot(world.plane_normal, vec3_sub(world.plane_point, point));
    return world.stiffness * fmax(depth + world_state.last_script[SCRIPT_PLANE_MOTION], 0);
}

static double plane_force(const struct bed *bed)
{
    return plane_force_at(bed_point(bed));
}

static void tick(struct bed *bed)
{
    bed->inputs.measured_wrench =
        arm_world_step(&world, &world_state, &bed->model, &bed->state, &bed->inputs, true, NULL);
    bed_tick(bed);
}

struct span {
    double least_force, most_force; /* the plane's */
    double swing;                   /* the diagonal of the box that the tool point kept to */
};

static struct span run(struct bed *bed, double seconds)
{
    struct span span = {INFINITY, 0, 0};
    struct vec3 low = bed_point(bed), high = low;
    for (long left = lround(seconds / BED_PERIOD); left > 0; left--) {
        struct vec3 at = bed_point(bed);
        tick(bed);
        low = (struct vec3){fmin(low.x, at.x), fmin(low.y, at.y), fmin(low.z, at.z)};
        high = (struct vec3){fmax(high.x, at.x), fmax(high.y, at.y), fmax(high.z, at.z)};
        span.least_force = fmin(span.least_force, plane_force_at(at));
        span.most_force = fmax(span.most_force, plane_force_at(at));
    }
    span.swing = vec3_length(vec3_sub(high, low));
    return span;
}

static void run_to_touch(struct bed *bed)
{
    while (plane_force(bed) == 0 && bed->ticks < 5000)
        tick(bed);
}

static void assert_holds(struct bed *bed, double seconds)
{
    struct span span = run(bed, seconds);
    ck_assert_double_ge(span.least_force, 19.5);
    ck_assert_double_le(span.most_force, 20.5);
    ck_assert(bed->outputs.in_contact);
}

static bool finds_nothing(const struct bed *bed)
{
    double searched;
    return arm_finds_nothing(&bed->model, &bed->state, &searched);
}

START_TEST(it_approaches_touches_and_holds)
{
    static const char *const variants[] = {"", "free=z", "frame=tool", "world/noise=0.1"};
    int variant = _i / NIMBLE_ARMS;
    struct bed *bed = over_floor(_i % NIMBLE_ARMS, variants[variant], 70000);
    if (variant == 2)
        put_plane(bed, bed_axes(&bed->tool).z, 0.005, 70000);
    run_to_touch(bed);
    ck_assert(!bed->outputs.in_contact);
    ck_assert_double_eq_tol(vec3_length(bed->twist.linear), 0.015, 1e-5);
    ck_assert_double_le(run(bed, 0.5).most_force, 24);
    assert_holds(bed, 3);
    ck_assert_double_eq(bed->outputs.contact_directions, 4);
    ck_assert_double_le(vec3_length(vec3_cross(bed_moved(bed).linear, world.plane_normal)), 1e-6);
    bed_destroy(bed);
}

START_TEST(it_settles_on_another_surface_than_was_stated)
{
    struct bed *bed = over_floor(0, _i / 2 ? "world/delay=22ms" : "", _i % 2 ? 140000 : 3500);
    run(bed, 15);
    assert_holds(bed, 2);
    bed_destroy(bed);
}

START_TEST(it_follows_a_moving_plane_and_survives_a_lost_contact)
{
    struct bed *bed = over_floor(_i,
                                 "world/plane/motion/x=0 1 5 8 8.01;"
                                 "world/plane/motion/y=0 0 0.02 0.02 0.015",
                                 70000);
    run(bed, 3.5);
    assert_holds(bed, 1.5);
    run(bed, 3.25);
    ck_assert(!bed->outputs.in_contact);
    ck_assert_double_le(run(bed, 0.7).most_force, 24);
    assert_holds(bed, 1);
    ck_assert(!finds_nothing(bed));
    bed_destroy(bed);
}

START_TEST(the_other_directions_yield_while_it_presses)
{
    struct bed *bed = over_floor(_i, "world/hand/fy/x=1 1.1; world/hand/fy/y=0 6", 70000);
    bed->inputs.jog.linear = (struct vec3){-0.02, 0, 0.1};
    run(bed, 1);
    assert_holds(bed, 1);
    ck_assert_double_eq_tol(bed->twist.linear.y, 6. / 120, 5e-4);
    ck_assert_double_eq_tol(bed->twist.linear.x, -0.02, 2e-4);
    bed_destroy(bed);
}

START_TEST(a_torque_target_presses_too)
{
    struct bed *bed = in_world(
        bed_create("%s torqueControl/approachSpeed=0.05; torqueControl/contactForce=0.2;"
                   "torqueControl/contactStiffness=300; torqueControl/delay=14ms; world/delay=14ms;"
                   "world/grip/rotationStiffness=300",
                   bed_arms[0]));
    bed->inputs.force_target.angular.z = 2;
    run(bed, 3);
    ck_assert_double_eq_tol(bed_moved(bed).angular.z, 2. / 300, 1e-5);
    ck_assert_double_eq(bed->outputs.contact_directions, 32);
    bed_destroy(bed);
}

START_TEST(a_search_ends_at_max_search_or_at_a_wall)
{
    struct bed *bed = over_floor(_i / 2, "", 0);
    double way = _i % 2 ? 0.008 : 0.02;
    if (_i % 2)
        bed_retune(bed, "workspace/min=-.inf -.inf %.17g", bed_point(bed).z - way);
    while (!finds_nothing(bed) && bed->ticks < 1000)
        tick(bed);
    ck_assert(finds_nothing(bed));
    ck_assert_double_eq_tol(bed_moved(bed).linear.z, -way, 1e-4);
    bed_destroy(bed);
}

START_TEST(a_stop_does_not_press_on)
{
    struct bed *bed = over_floor(_i, "", 70000);
    bed->inputs.jog.linear.y = 0.05;
    run_to_touch(bed);
    bed->conditions.running = false;
    bed->inputs.force_target = (struct screw){0};
    arm_stop(&bed->model, &bed->state, 100);
    /* A straight ramp would add 105 N. */
    ck_assert_double_le(run(bed, 0.1).most_force, 5);
    ck_assert_double_eq_tol(bed->twist.linear.y, 0.025, 2e-3);
    ck_assert_double_le(run(bed, 0.2).most_force, 5);
    ck_assert(!arm_is_stopping(&bed->state));
    bed_destroy(bed);
}

START_TEST(it_waits_for_a_lost_force_and_resumes_after_a_stop)
{
    struct bed *bed = over_floor(0, "", 70000);
    run(bed, 2);
    bed->conditions.wrench_usable = false;
    assert_holds(bed, 1);
    bed->conditions.wrench_usable = true;
    bed->conditions.running = false;
    assert_holds(bed, 1);
    bed->conditions.running = true;
    assert_holds(bed, 1);
    bed->inputs.force_target = (struct screw){0};
    run(bed, 1);
    ck_assert(plane_force(bed) <= 1 && !bed->outputs.in_contact);
    bed_destroy(bed);
}

START_TEST(a_target_that_cannot_act_warns_and_moves_nothing)
{
    struct bed *bed = over_floor(0, "free=x y rz", 0);
    bed->inputs.force_target.angular.z = 1;
    ck_assert_double_eq(run(bed, 0.1).swing, 0);
    ck_assert(bed->warnings & WARNING(NO_FORCE_CONTROL));
    bed_destroy(bed);
}

#define STIFF_GRIP                                                                                 \
    LIGHT "world/grip/stiffness=5000; world/grip/goal/x/x=0 0.1; world/grip/goal/x/y=0 -0.004;"    \
          "world/grip/goal/z/x=0 0.1; world/grip/goal/z/y=0 0.003;"

START_TEST(the_stabilizer_calms_a_stiff_grip)
{
    struct bed *bed = in_world(bed_create("%s" STIFF_GRIP "world/delay=14ms", bed_arms[_i]));
    run(bed, 2);
    ck_assert_double_ge(run(bed, 1).swing, 0.003);
    bed_destroy(bed);

    bed = in_world(bed_create("%s" STIFF_GRIP CALMING, bed_arms[_i]));
    run(bed, 2);
    ck_assert_double_ge(bed->outputs.added_damping[LINEAR], 50);
    ck_assert_double_le(run(bed, 20).swing, 0.001);
    bed_destroy(bed);
}

START_TEST(the_stabilizer_calms_a_slow_swing_and_a_twist)
{
    struct bed *bed = in_world(bed_create(
        "%s" CALMING "translation/massLookup/y=25; translation/dampingLookup/y=5;"
        "translation/measuredTorqueDeadZone=0.1; rotation/dampingLookup/y=0.5;"
        "world/grip/stiffness=1500; world/grip/goal/y/x=0 0.1; world/grip/goal/y/y=0 0.01;"
        "world/grip/rotationStiffness=200; world/grip/goal/rx/x=0 0.1; world/grip/goal/rx/y=0 0.02",
        bed_arms[_i]));
    run(bed, 2);
    ck_assert_double_ge(bed->outputs.added_damping[ANGULAR], 2);
    run(bed, 6);
    /* It began with 10 mm to either side, and would grow. */
    ck_assert_double_le(run(bed, 2).swing / 2, 0.001);
    ck_assert_double_eq_tol(bed_moved(bed).angular.x, 0.02, 1e-3);
    bed_destroy(bed);
}

START_TEST(slow_guiding_feels_as_tuned_also_after_a_swing)
{
    struct bed *bed = in_world(bed_create("%s" STIFF_GRIP CALMING
                                          "world/grip/firmness/x=%s; world/grip/firmness/y=1 0;"
                                          "world/hand/fy/x=22 22.1; world/hand/fy/y=0 1.6;"
                                          "world/hand/fz/x=22 22.1; world/hand/fz/y=0 1.2;",
                                          bed_arms[0], _i ? "2 2.1" : "0 0.001"));
    run(bed, 2);
    ck_assert_int_eq(bed->outputs.added_damping[LINEAR] > 0, _i);
    run(bed, 21);
    ck_assert_double_ge(vec3_length(bed->twist.linear), 2 / (20 * 1.2));
    ck_assert_double_le(degrees_between(bed->twist.linear, (struct vec3){0, 4, 3}), 1);
    bed_destroy(bed);
}

#define LOAD "payload/loadCenter=0.05 0.02 0.2; world/load/x=1 1.2 3 3.2; world/load/y=0 4 4 0;"

START_TEST(a_load_that_is_stated_is_picked_up_and_set_down_in_place)
{
    struct bed *bed = in_world(bed_create("%s" LOAD, bed_arms[_i]));
    run(bed, 1.002);
    bed->inputs.payload_mass = 4;
    ck_assert_double_le(run(bed, 0.1).swing, 1e-6);
    ck_assert_double_eq_tol(bed->outputs.payload_mass, 2, 1e-9);
    ck_assert_double_le(run(bed, 1.9).swing, 1e-6);
    bed->inputs.payload_mass = 0;
    ck_assert_double_le(run(bed, 1).swing, 1e-6);
    ck_assert_double_le(vec3_length(bed_moved(bed).angular), 1e-6);
    bed_destroy(bed);

    bed = in_world(bed_create("%s" LOAD, bed_arms[_i]));
    ck_assert_double_ge(run(bed, 1.5).swing, 0.05);
    bed_destroy(bed);
}

/* Here KDL makes the reading, of the payload and 4 kg more at the same place. */
START_TEST(a_start_and_a_tare_know_of_the_load_at_once)
{
    struct bed *bed = bed_create("%s payload/loadCenter=0.02 -0.01 0.08", bed_arms[_i]);
    bed->conditions.load_ticks = BED_RETUNE_TICKS;
    bed->weight[2] -= 4 * G;
    bed->inputs.payload_mass = 4;
    bed_run(bed, push(0, 0, 0), 0.3);
    ck_assert_double_eq(vec3_length(bed_moved(bed).linear), 0);
    arm_tare(&bed->model, &bed->state, 1);
    bed_run(bed, push(0, 0, 0), 0.3);
    bed_run(bed, twist(2, 0, 0), 1.5);
    bed_run(bed, push(0, 0, 0), 0.1);
    ck_assert_double_ge(bed_moved(bed).angular.x, 0.5);
    ck_assert_double_le(bed->outputs.sensed_force + bed->outputs.sensed_torque, 1e-9);
    bed_destroy(bed);
}

START_TEST(slowing_keeps_the_direction_and_leaves_the_other_way_alone)
{
    struct bed *bed =
        bed_create("%s frame=%s; %s", bed_arms[_i % NIMBLE_ARMS], _i / 3 == 1 ? "tool" : "base",
                   _i / 3 == 2 ? "translation/maxJerk=30" : "");
    struct rotation axes = bed_axes(&bed->tool);
    struct vec3 way = {0.6, -0.8, 0}, along = {0, -1, 0};
    if (_i / 3 == 1) {
        way = rotate(&axes, way);
        along = rotate(&axes, along);
    }
    struct screw hand = {.linear = vec3_scale(18, way)};
    bed->inputs.slow[1].linear.y = 0.8;
    bed_run(bed, hand, 0.6);
    ck_assert_double_eq_tol(vec3_dot(bed->twist.linear, along), 0.05, 1e-4);
    ck_assert_double_le(degrees_between(bed->twist.linear, way), 1);

    bed->inputs.slow[1].linear.y = 1;
    bed_run(bed, hand, BED_PERIOD);
    ck_assert_double_ge(vec3_dot(bed->twist.linear, along), 0.039);
    bed_run(bed, hand, 0.3);
    bed_mark(bed);
    bed_run(bed, hand, 1);
    ck_assert_double_le(vec3_length(bed_moved(bed).linear), 1e-6);
    bed_run(bed, screw_scale(-1, hand), 0.6);
    ck_assert_double_eq_tol(vec3_length(bed->twist.linear), 0.15, 0.0015);
    bed_destroy(bed);
}

START_TEST(a_shut_way_stays_shut_and_can_be_slid_along)
{
    struct random random = random_seeded(_i);
    struct bed *bed =
        bed_create("%s %s", bed_arms[_i % ALL_ARMS], _i / ALL_ARMS ? JERK_LIMITS : "");
    bed->inputs.slow[0].linear.x = 1;
    bed_run(bed, push(0.1, 12, 0), 0.5);
    ck_assert_double_gt(bed->twist.linear.y, _i % ALL_ARMS < NIMBLE_ARMS ? 0.099 : -1e-9);
    double gained = 0;
    for (int shove = 0; shove < 20; shove++) {
        bed->hand = random_load(&random, 70, 4);
        for (int left = 250; left > 0; left--) {
            bed_tick(bed);
            gained += fmax(bed->twist.linear.x, 0) * BED_PERIOD;
        }
    }
    ck_assert_double_le(gained, 0.002);
    bed_destroy(bed);
}

START_TEST(check_warns_of_the_traps)
{
    static const char *const cases[][2] = {
        {PRESSING, NULL},
        {PRESSING "free=rx", "forceControl"},
        {PRESSING "forceControl/contactForce=0.9; forceControl/approachSpeed=0.002",
         "forceControl/contactForce"},
        {PRESSING "forceControl/approachSpeed=0.05", "forceControl/approachSpeed"},
        {PRESSING "translation/maxAcceleration=0.2", "forceControl/approachSpeed"},
        {PRESSING "translation/maxJerk=10", "forceControl/approachSpeed"},
        {CALMING, NULL},
        {CALMING "rotation/dampingLookup/y=0", "rotation/dampingLookup"},
        {CALMING "translation/maxJerk=10", "translation/maxJerk"},
        {"world/plane/stiffness=2e4; translation/maxJerk=10", "translation/maxJerk"},
    };
    struct arm_params *params = arm_params_create(bed_arms[0]);
    struct arm_verdict verdict;
    arm_params_change(params, cases[_i][0]);
    ck_assert(arm_check(params, BED_PERIOD, true, &verdict));
    ck_assert_int_eq(verdict.warning_count, cases[_i][1] != NULL);
    if (cases[_i][1])
        ck_assert_str_eq(verdict.warnings[0].key, cases[_i][1]);
    arm_params_free(params);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, it_approaches_touches_and_holds, 0, 4 * NIMBLE_ARMS);
    tcase_add_loop_test(tests, it_settles_on_another_surface_than_was_stated, 0, 4);
    tcase_add_loop_test(tests, it_follows_a_moving_plane_and_survives_a_lost_contact, 0, 3);
    tcase_add_loop_test(tests, the_other_directions_yield_while_it_presses, 0, NIMBLE_ARMS);
    tcase_add_test(tests, a_torque_target_presses_too);
    tcase_add_loop_test(tests, a_search_ends_at_max_search_or_at_a_wall, 0, 2 * NIMBLE_ARMS);
    tcase_add_loop_test(tests, a_stop_does_not_press_on, 0, NIMBLE_ARMS);
    tcase_add_test(tests, it_waits_for_a_lost_force_and_resumes_after_a_stop);
    tcase_add_test(tests, a_target_that_cannot_act_warns_and_moves_nothing);
    tcase_add_loop_test(tests, the_stabilizer_calms_a_stiff_grip, 0, NIMBLE_ARMS);
    tcase_add_loop_test(tests, the_stabilizer_calms_a_slow_swing_and_a_twist, 0, NIMBLE_ARMS);
    tcase_add_loop_test(tests, slow_guiding_feels_as_tuned_also_after_a_swing, 0, 2);
    tcase_add_loop_test(tests, a_load_that_is_stated_is_picked_up_and_set_down_in_place, 0, 3);
    tcase_add_loop_test(tests, a_start_and_a_tare_know_of_the_load_at_once, 0, NIMBLE_ARMS);
    tcase_add_loop_test(tests, slowing_keeps_the_direction_and_leaves_the_other_way_alone, 0, 9);
    tcase_add_loop_test(tests, a_shut_way_stays_shut_and_can_be_slid_along, 0, 2 * ALL_ARMS);
    tcase_add_loop_test(tests, check_warns_of_the_traps, 0, 10);
}
