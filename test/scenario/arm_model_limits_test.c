/* Locks, joint limits, walls and singularities. The bed itself asserts the joints' limits. */
#include "kdl/bed.h"
#include "model/arm/check.h"
#include "support/suite.h"

const char suite_name[] = "arm limits";

#define BOX "workspace/min=0.15 -0.3 0.1; workspace/max=0.7 0.35 0.75;"

/* Calls `watch` after each tick of random pushes of 70 N. */
static void shove(struct bed *bed, struct random *random, double seconds,
                  void (*watch)(const struct bed *bed, double *worst), double *worst)
{
    for (int64_t end = bed->ticks + lround(seconds / BED_PERIOD); bed->ticks < end;) {
        bed->hand = random_load(random, 70, 4);
        for (int left = 5 + random_below(random, 1200); left > 0; left--) {
            bed_tick(bed);
            watch(bed, worst);
        }
    }
}

static void watch_speeds(const struct bed *bed, double *worst)
{
    worst[0] = fmax(worst[0], vec3_length(bed->twist.linear) / 0.25);
    worst[0] = fmax(worst[0], vec3_length(bed->twist.angular) / 0.8);
    worst[1] += bed->outputs.held_by_joints || bed->outputs.held_by_singularity;
    worst[2] = fmin(worst[2], bed->outputs.dexterity);
}

START_TEST(random_pushes_break_no_limit)
{
    static const char *const variants[] = {
        "", "joints/maxAcceleration=1.5", "joints/maxAcceleration=.inf",
        "translation/massLookup/y=0.01; rotation/massLookup/y=1e-4"};
    static const int arms[] = {0, 1, 3};
    struct random random = random_seeded(_i);
    struct bed *bed = bed_create("%s %s", bed_arms[arms[_i % 3]], variants[_i / 3 % 4]);
    double worst[3] = {0, 0, INFINITY};
    shove(bed, &random, 40, watch_speeds, worst);
    ck_assert_double_le(worst[0], 1.01);
    ck_assert_double_gt(worst[1], 0);
    /* Joints that can hardly brake may cut a corner of the stand-off. */
    ck_assert_double_ge(worst[2], _i / 3 % 4 == 1 ? 0.01 : 0.027);
    bed_destroy(bed);
}

static void watch_locks(const struct bed *bed, double *worst)
{
    struct screw moved = bed_moved(bed);
    struct rotation start = bed_axes(&bed->mark), now = bed_axes(&bed->tool);
    int64_t locked = bed->model.locks.locked;
    if (bed->model.locks.in_tool_frame)
        moved = screw_unrotate(&start, moved);
    /* A turn about z alone may pass 180°, so its tilt is what counts. */
    if (locked >> 3 == 3) {
        struct vec3 up = {0, 0, 1};
        struct vec3 axis = bed->model.locks.in_tool_frame ? up : unrotate(&start, up);
        moved.angular = vec3_cross(rotate(&start, axis), rotate(&now, axis));
        moved.angular = (struct vec3){vec3_length(moved.angular), 0, 0};
    }
    for (int i = 0; i < 6; i++)
        worst[locked >> i & 1] = fmax(worst[locked >> i & 1], fabs(moved.at[i]));
}

START_TEST(locked_directions_hold)
{
    static const char *const frees[] = {"x y z", "x y rz", "z", "rx ry rz", "x z rx ry rz", "z rz"};
    struct random random = random_seeded(_i);
    int arm = _i % NIMBLE_ARMS, kind = _i / NIMBLE_ARMS % 6;
    /* A tool that turns freely takes its axes along, and then nothing stays locked in space. */
    bool in_tool = _i / 18 % 2 && kind != 4;
    struct bed *bed = bed_create("%s free=%s; frame=%s; %s", bed_arms[arm], frees[kind],
                                 in_tool ? "tool" : "base",
                                 _i >= 54               ? JERK_LIMITS
                                 : _i >= 36 && arm != 2 ? "joints/maxAcceleration=2"
                                                        : "");
    double worst[2] = {0};
    shove(bed, &random, 15, watch_locks, worst);
    ck_assert_double_gt(worst[0], 0.02);
    ck_assert_double_le(worst[1], 2e-4);
    bed_destroy(bed);
}

START_TEST(locks_hold_at_full_stretch)
{
    static const char *const cases[] = {
        SIX_JOINTS GUIDING JOINT_LIMITS "free=x y",
        SIX_JOINTS GUIDING JOINT_LIMITS "free=x y; frame=tool",
        SIX_JOINTS GUIDING JOINT_LIMITS "free=x y rz",
        SEVEN_JOINTS GUIDING JOINT_LIMITS "free=x y",
        SEVEN_JOINTS GUIDING JOINT_LIMITS "free=x y; frame=tool",
        THREE_JOINTS GUIDING JOINT_LIMITS "free=x y rz",
    };
    struct bed *bed = bed_create("%s; %s", cases[_i % 6], _i / 6 ? JERK_LIMITS : "");
    double worst[2] = {0};
    bed->hand = screw_of((struct vec3){60, 15, 30}, (struct vec3){1, 1, 0});
    for (int tick = 0; tick < 3000; tick++) {
        bed_tick(bed);
        watch_locks(bed, worst);
    }
    ck_assert(bed->outputs.held_by_singularity);
    ck_assert_double_le(worst[1], 2e-5);
    bed_destroy(bed);
}

static void watch_walls(const struct bed *bed, double *worst)
{
    struct vec3 point = bed_point(bed);
    double beyond[] = {0.15 - point.x, -0.3 - point.y, 0.1 - point.z,           point.x - 0.7,
                       point.y - 0.35, point.z - 0.75, point.x + point.y - 0.95};
    for (int i = 0; i < COUNT_OF(beyond); i++)
        worst[0] = fmax(worst[0], beyond[i]);
    worst[1] = fmax(worst[1], vec3_length(bed->acceleration.linear));
}

START_TEST(the_tool_point_stays_in_its_workspace)
{
    static const char *const variants[] = {"", "translation/maxAcceleration=0.7",
                                           "translation/maxJerk=10; rotation/maxJerk=40",
                                           "free=x y z; translation/massLookup/y=0.1"};
    struct random random = random_seeded(_i);
    int variant = _i / ALL_ARMS % 4;
    struct bed *bed = bed_create("%s" BOX "workspace/halfSpaces/1/point=0.95 0 0;"
                                 "workspace/halfSpaces/1/normal=-2 -2 0; %s; %s",
                                 bed_arms[_i % ALL_ARMS], variants[variant],
                                 _i % ALL_ARMS == 3 ? "free=all; startPosition=0.25 -0.9 1.9" : "");
    double worst[2] = {-1, 0};
    shove(bed, &random, 25, watch_walls, worst);
    ck_assert_double_le(worst[0], 0);
    ck_assert_double_ge(worst[0], -1e-3);
    if (variant == 1)
        ck_assert_double_le(worst[1], 0.7 * 1.02);
    bed_destroy(bed);
}

static void watch_accelerations(const struct bed *bed, double *worst)
{
    for (int part = 0; part < SCREW_PARTS; part++)
        *worst = fmax(*worst, vec3_length(bed->acceleration.part[part]) /
                                  bed->model.agility.acceleration[part]);
}

/* Seeds 10 and 18 lead along the stand-off with several joints at their acceleration limit. */
START_TEST(the_tools_acceleration_limit_holds_at_walls_and_at_the_stand_off)
{
    static const char *const variants[] = {
        "translation/maxAcceleration=0.7", BOX "translation/maxAcceleration=0.7",
        BOX "translation/maxAcceleration=1; rotation/maxAcceleration=4; joints/maxAcceleration=1.5",
        BOX "translation/maxAcceleration=1; rotation/maxAcceleration=4; free=x y z rz"};
    struct random random = random_seeded(10 + 4 * (_i / 8));
    struct bed *bed = bed_create("%s %s", bed_arms[_i % FULL_ARMS], variants[_i / FULL_ARMS % 4]);
    double hardest = 0;
    shove(bed, &random, 20, watch_accelerations, &hardest);
    ck_assert_double_le(hardest, 1.02);
    ck_assert_double_ge(hardest, 0.7);
    bed_destroy(bed);
}

static void assert_held_by(const struct bed *bed, const char *words)
{
    struct buffer text = {0};
    arm_describe_holds(bed->params, &bed->outputs, &text);
    ck_assert_str_eq(buffer_text(&text), words);
    buffer_free(&text);
}

START_TEST(it_slides_along_a_wall_and_leaves_it_at_once)
{
    struct bed *bed = bed_create("%s", bed_arms[_i]);
    double floor = bed_point(bed).z - 0.02;
    bed_retune(bed, "workspace/min=-.inf -.inf %.17g", floor);
    bed_run(bed, push(0, -6, -60), 1.5);
    ck_assert_double_eq_tol(bed_point(bed).z, floor, 1e-5);
    ck_assert_double_eq_tol(bed->twist.linear.y, -6. / 120, 1e-4);
    ck_assert_double_le(vec3_length(bed_moved(bed).angular), 1e-5);
    assert_held_by(bed, "workspace/min z");

    bed_run(bed, push(0, 0, 12), BED_PERIOD);
    ck_assert_double_gt(bed->twist.linear.z, 0.002);
    assert_held_by(bed, "");
    bed_destroy(bed);
}

START_TEST(it_slides_along_a_joint_limit_and_nothing_winds_up)
{
    struct bed *bed = bed_create("%s joints/maxPosition=0.25 9 9 9 9 9", bed_arms[0]);
    bed_run(bed, push(0, 50, 6), 1.5);
    ck_assert_double_eq_tol(bed->outputs.joints[0].position, 0.25, 1e-6);
    ck_assert_double_gt(bed->twist.linear.z, 0.02);
    assert_held_by(bed, "joint 1 (waist)");
    bed_run(bed, push(0, 50, 0), 3);
    bed_run(bed, push(0, -12, 0), 0.01);
    ck_assert_double_lt(bed->outputs.joints[0].velocity, -0.005);
    bed_destroy(bed);
}

START_TEST(seven_joints_go_on_past_a_joint_limit)
{
    struct bed *bed = bed_create("%s joints/maxPosition=0.12 9 9 9 9 9 9", bed_arms[1]);
    bed_run(bed, push(0, 6, 0), 2);
    assert_held_by(bed, "joint 1 (a1)");
    ck_assert_double_gt(bed->twist.linear.y, 0.7 * 6 / 120);
    bed_destroy(bed);
}

START_TEST(a_pull_brings_it_back_from_full_stretch)
{
    static const int arms[] = {0, 1, 3};
    struct bed *bed =
        bed_create("%s %s; %s %s", bed_arms[arms[_i % 3]], _i / 3 % 2 ? "free=x y z rz" : "",
                   _i % 3 == 2 ? LIGHT_ROTATION : "", _i / 6 ? JERK_LIMITS : "");
    struct vec3 out = vec3_unit((struct vec3){1, 0.2, _i % 3 == 2 ? 0 : 0.3});
    bed_run(bed, (struct screw){.linear = vec3_scale(40, out)}, 6);
    assert_held_by(bed, "a singularity");
    ck_assert_double_ge(
        kdl_least_singular_value(bed->twin, arm_setpoint(&bed->model, &bed->state), TURN_LEVER),
        0.029);
    bed_mark(bed);
    bed_run(bed, (struct screw){.linear = vec3_scale(-12, out)}, 0.4);
    ck_assert_double_ge(-vec3_dot(bed_moved(bed).linear, out), 0.015);
    bed_destroy(bed);
}

START_TEST(it_can_be_led_out_of_a_singular_start)
{
    static const char *const starts[] = {
        SIX_JOINTS "startPosition=0 0 0 0 0 0;", SIX_JOINTS "startPosition=0 0.3 1.5 0 0 0;",
        SEVEN_JOINTS "startPosition=0 0 0 0 0 0 0;", THREE_JOINTS "startPosition=0.2 0 0;"};
    struct bed *bed = bed_create("%s" GUIDING JOINT_LIMITS "tool/xyz=0 0 0.1; %s", starts[_i % 4],
                                 _i / 4 ? JERK_LIMITS : "");
    bed_run(bed, push(0, 0, 0), 0.1);
    ck_assert_double_lt(bed->outputs.dexterity, 1e-4);
    ck_assert_double_eq(vec3_length(bed_moved(bed).linear), 0);
    bed_run(bed, _i % 4 == 3 ? push(-15, 8, 0) : push(15, 5, -15), 3);
    ck_assert_double_gt(vec3_length(bed_moved(bed).linear), 0.1);
    ck_assert_double_gt(bed->outputs.dexterity, 0.02);
    bed_destroy(bed);
}

START_TEST(a_start_outside_may_only_move_inward)
{
    struct random random = random_seeded(_i);
    struct bed *bed = bed_create("%s workspace/max=0.2 .inf .inf; %s", bed_arms[_i],
                                 _i == 2 ? "" : "joints/minPosition=0.3");
    bed_run(bed, push(0, 0, 0), 0.1);
    ck_assert_double_eq(vec3_length(bed_moved(bed).linear), 0);
    double nearest = bed_point(bed).x, start = nearest;
    for (int tick = 0; tick < 4000; tick++) {
        if (tick % 200 == 0)
            bed->hand = random_load(&random, 70, 3);
        bed_tick(bed);
        nearest = fmin(nearest, bed_point(bed).x);
        ck_assert(bed_point(bed).x <= fmax(nearest, 0.2) + 1e-5);
    }
    ck_assert_double_lt(nearest, start - 0.01);
    bed_destroy(bed);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, random_pushes_break_no_limit, 0, 12);
    tcase_add_loop_test(tests, locked_directions_hold, 0, 72);
    tcase_add_loop_test(tests, locks_hold_at_full_stretch, 0, 12);
    tcase_add_loop_test(tests, the_tool_point_stays_in_its_workspace, 0, 16);
    tcase_add_loop_test(tests, the_tools_acceleration_limit_holds_at_walls_and_at_the_stand_off, 0,
                        24);
    tcase_add_loop_test(tests, it_slides_along_a_wall_and_leaves_it_at_once, 0, NIMBLE_ARMS);
    tcase_add_test(tests, it_slides_along_a_joint_limit_and_nothing_winds_up);
    tcase_add_test(tests, seven_joints_go_on_past_a_joint_limit);
    tcase_add_loop_test(tests, a_pull_brings_it_back_from_full_stretch, 0, 12);
    tcase_add_loop_test(tests, it_can_be_led_out_of_a_singular_start, 0, 8);
    tcase_add_loop_test(tests, a_start_outside_may_only_move_inward, 0, ALL_ARMS);
}
