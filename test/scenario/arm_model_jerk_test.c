/*
 * The tool's jerk limit together with all others, judged in every tick by the differences of KDL's
 * pose. The bed itself asserts the joints' limits. TEST_SEED gives other cases.
 */
#include "base/buffer.h"
#include "kdl/bed.h"
#include "schema/warning.h"
#include "support/suite.h"

const char suite_name[] = "arm jerk";

#define BOX "workspace/min=0.15 -0.3 0.1; workspace/max=0.7 0.35 0.75;"
#define SMOOTH JERK_LIMITS "translation/maxAcceleration=1; rotation/maxAcceleration=4;"
#define WEAK "joints/maxAcceleration=1.5;"
/* For rounding, as a share of a limit. */
#define TOLERANCE 1e-4
/* How far an arm that has started past a wall may drift further out, in m. */
#define CREEP 2e-4
#define NO_URDF 2
#define THREE 3

static const int jointed[] = {0, 1, THREE};

/* The greatest values are multiples of the limits. */
struct tally {
    double jerk, acceleration, speed, least_dexterity;
    double leeways[MAX_WALLS]; /* how far past each wall it may be */
    int ticks, held_ticks, warned_ticks, halting_ticks, stuck_ticks;
};

static void demand_within(const struct bed *bed, const char *what, struct screw value,
                          const double *limits, double *greatest)
{
    for (int part = 0; part < SCREW_PARTS; part++) {
        double share = vec3_length(value.part[part]) / limits[part];
        if (!(share <= 1 + TOLERANCE))
            ck_abort_msg("tick %lld: the %s of part %d is %g times its limit",
                         (long long)bed->ticks, what, part, share);
        *greatest = fmax(*greatest, share);
    }
}

static double way_past(const struct bed *bed, int wall)
{
    const struct arm_wall *walls = bed->model.walls;
    return vec3_dot(walls[wall].outward, bed_point(bed)) - walls[wall].offset;
}

static void demand_inside(const struct bed *bed, struct tally *tally)
{
    for (int w = 0; w < bed->model.wall_count; w++) {
        double past = way_past(bed, w), *leeway = &tally->leeways[w];
        if (past > *leeway)
            ck_abort_msg("tick %lld: %g m past wall %d", (long long)bed->ticks, past - *leeway, w);
        /* A new halt is checked from where the tool was before this tick. */
        double step = vec3_dot(bed->model.walls[w].outward, bed->twist.linear) * bed->period;
        if (!bed->state.motion.reserve.done)
            *leeway = clamp(past - step + CREEP, 0, *leeway);
    }
    for (int i = 0; i < 6; i++)
        if (fabs(bed->state.motion.lock_error.at[i]) > 2e-4)
            ck_abort_msg("tick %lld: lock %d gives way", (long long)bed->ticks, i);
}

static void run(struct bed *bed, int ticks, struct tally *tally)
{
    const struct arm_model *limits = &bed->limits;
    for (; ticks > 0; ticks--) {
        bed_tick(bed);
        demand_within(bed, "jerk", bed->jerk, limits->agility.jerk, &tally->jerk);
        demand_within(bed, "acceleration", bed->acceleration, limits->agility.acceleration,
                      &tally->acceleration);
        demand_within(bed, "speed", bed->twist, limits->ceilings.speed, &tally->speed);
        demand_inside(bed, tally);
        tally->least_dexterity =
            fmin(tally->ticks++ ? tally->least_dexterity : INFINITY, bed->outputs.dexterity);
        tally->held_ticks += (bed->warnings & WARNING(POSITION_LIMIT)) != 0;
        tally->warned_ticks += (bed->warnings & WARNING(JERK_LIMIT)) != 0;
        tally->stuck_ticks +=
            screw_is_zero(&bed->outputs.twist) && (bed->warnings & WARNING(JERK_LIMIT));
        tally->halting_ticks += bed->state.motion.reserve.done > 0;
    }
}

static struct bed *create(int arm, const char *limits, const char *more)
{
    return bed_create("%s %s %s; %s", bed_arms[arm], limits, more,
                      arm == THREE ? "startPosition=0.25 -0.9 1.9" : "");
}

static void shove(struct bed *bed, struct random *random, int longest, struct tally *tally)
{
    bed->hand = random_load(random, 70, 4);
    run(bed, 5 + random_below(random, longest), tally);
}

static void stop(struct bed *bed, struct random *random, struct tally *tally)
{
    bed->conditions.running = false;
    arm_stop(&bed->model, &bed->state, 1 + random_below(random, 100));
    for (int ticks = 0; arm_is_stopping(&bed->state); ticks++) {
        if (ticks * bed->period > 20)
            ck_abort_msg("tick %lld: the stop does not end", (long long)bed->ticks);
        run(bed, 1, tally);
    }
    ck_assert(screw_is_zero(&bed->outputs.twist));
    bed->conditions.running = true;
}

/* The limits were met, and not kept by standing still. */
static void assert_lively(const struct bed *bed, const struct tally *tally)
{
    if (bed->model.wall_count)
        ck_assert_int_gt(tally->held_ticks, 0);
    ck_assert_int_le(tally->halting_ticks, tally->ticks / 3);
    ck_assert_double_ge(bed->hand_work, 1.0 * tally->ticks * bed->period);
    if (bed->model.chain.count)
        ck_assert_double_ge(tally->least_dexterity, 0.02);
}

static const char *const variants[] = {
    "",
    BOX,
    BOX "translation/massLookup/y=0.05",
    "free=x y rz; frame=tool",
    BOX "translation/maxAcceleration=.inf; rotation/maxAcceleration=.inf",
    BOX "translation/maxJerk=2; rotation/maxJerk=6",
    BOX "translation/maxJerk=500; rotation/maxJerk=.inf",
    /* Only with joints. */
    WEAK,
    WEAK BOX,
    WEAK "free=x y z rz",
    BOX "joints/maxAcceleration=.inf; joints/maxVelocity=0.4",
};
#define VARIANTS_WITH_NO_URDF 7

static void try_shoves(int seed, int arm, const char *variant, double period)
{
    struct random random = random_seeded(seed);
    struct bed *bed = create(arm, SMOOTH, variant);
    struct tally tally = {0};
    bed_set_period(bed, period);
    while (tally.ticks < 8000)
        shove(bed, &random, (int)(2.4 / period), &tally);
    if (period >= BED_PERIOD)
        assert_lively(bed, &tally);
    if (bed->model.agility.jerk[ANGULAR] < INFINITY)
        ck_assert(tally.jerk > 0.95 && tally.warned_ticks > 0);
    bed_destroy(bed);
}

START_TEST(the_limits_hold_together_under_shoves)
{
    try_shoves(_i, jointed[_i % 3], variants[_i / 3], BED_PERIOD);
}

START_TEST(they_hold_with_no_urdf)
{
    try_shoves(_i, NO_URDF, variants[_i], BED_PERIOD);
}

START_TEST(they_hold_at_other_periods)
{
    try_shoves(_i, jointed[_i % 3], _i / 3 % 2 ? BOX : "", _i / 6 ? 0.008 : 0.00025);
}

/* Now and then at an end, past it, or at 0, where the arms are singular. */
static double any_position(const struct bed *bed, int joint, struct random *random)
{
    double low = fmax(bed->model.min_position[joint], -3);
    double high = fmin(bed->model.max_position[joint], 3);
    double special[] = {low, high + 0.01, 0};
    return random_chance(random, 0.4) ? special[random_below(random, COUNT_OF(special))]
                                      : random_between(random, low, high);
}

START_TEST(they_hold_from_any_start)
{
    struct random random = random_seeded(_i);
    struct bed *bed = create(jointed[_i % 3], SMOOTH, variants[_i / 3]);
    double fastest = 0;
    for (int start = 0; start < 3; start++) {
        struct tally tally = {0};
        double position[MAX_JOINTS];
        for (int i = 0; i < bed->model.chain.count; i++)
            position[i] = any_position(bed, i, &random);
        bed_place(bed, position);
        for (int w = 0; w < bed->model.wall_count; w++)
            tally.leeways[w] = way_past(bed, w) > -CREEP / 8 ? way_past(bed, w) + CREEP : 0;
        while (tally.ticks < 800)
            shove(bed, &random, 600, &tally);
        ck_assert_int_le(tally.stuck_ticks, tally.ticks / 10);
        stop(bed, &random, &tally);
        fastest = fmax(fastest, tally.speed);
    }
    ck_assert_double_gt(fastest, 0.05);
    bed_destroy(bed);
}

static void change_something(struct bed *bed, struct random *random, struct tally *tally)
{
    switch (random_below(random, 5)) {
    case 0:
        bed->inputs.jog = random_load(random, random_between(random, 0, 0.3), 0.5);
        break;
    case 1:
        stop(bed, random, tally);
        break;
    case 2:
        memset(bed->inputs.slow, 0, sizeof bed->inputs.slow);
        bed->inputs.slow[random_below(random, 2)].at[random_below(random, 6)] =
            0.5 * (1 + random_below(random, 2));
        break;
    default:
        bed_retune(bed, "translation/stiffnessLookup/y=%d; translation/dampingLookup/y=%d",
                   300 * random_below(random, 3), 40 + random_below(random, 300));
    }
}

START_TEST(they_hold_with_springs_jogs_stops_slowing_and_retunes)
{
    struct random random = random_seeded(_i);
    struct bed *bed = create(_i % ALL_ARMS, SMOOTH,
                             _i / ALL_ARMS == 1 && _i % ALL_ARMS != NO_URDF ? WEAK BOX : BOX);
    struct tally tally = {0};
    bed->inputs.target = bed->state.motion.pose;
    while (tally.ticks < 15000) {
        change_something(bed, &random, &tally);
        shove(bed, &random, 500, &tally);
    }
    assert_lively(bed, &tally);
    bed_destroy(bed);
}

/* A preset is a retune, of any number of keys at once. */
static void change_limits(struct bed *bed, struct random *random)
{
    static const struct {
        const char *key;
        double typical;
    } limits[] = {
        {"translation/maxAcceleration", 1}, {"rotation/maxAcceleration", 4},
        {"translation/maxJerk", 20},        {"rotation/maxJerk", 60},
        {"translation/maxVelocity", 0.15},  {"rotation/maxVelocity", 0.5},
        {"joints/maxAcceleration", 4},      {"joints/maxVelocity", 0.6},
        {"joints/maxPosition", 1.5},        {"singularityStandOff", 0.02},
    };
    static const char *const locks[] = {"free=all", "free=all", "free=x y z rz", "frame=tool",
                                        "frame=base"};
    struct buffer settings = {0};
    for (int i = 0; i < COUNT_OF(limits) - (bed->model.chain.count ? 0 : 4); i++)
        if (random_chance(random, 0.4))
            buffer_printf(&settings, "%s=%g;", limits[i].key,
                          limits[i].typical * random_magnitude(random, 0.3, 3));
    buffer_printf(&settings, "%s;",
                  random_chance(random, 0.2) ? locks[random_below(random, COUNT_OF(locks))] : "");
    bed_retune(bed, "%s", buffer_text(&settings));
    buffer_free(&settings);
}

START_TEST(they_hold_while_presets_change_the_limits_and_the_locks)
{
    struct random random = random_seeded(_i);
    struct bed *bed = create(_i % ALL_ARMS, SMOOTH, _i / ALL_ARMS % 2 ? BOX : "");
    struct tally tally = {0};
    bed->settling_ticks = 750;
    while (tally.ticks < 15000) {
        shove(bed, &random, random_chance(&random, 0.5) ? 100 : 1500, &tally);
        if (random_chance(&random, 0.6))
            change_limits(bed, &random);
        else if (random_chance(&random, 0.3))
            stop(bed, &random, &tally);
    }
    ck_assert_double_ge(bed->hand_work, 1.0 * tally.ticks * bed->period);
    bed_destroy(bed);
}

START_TEST(they_hold_for_any_tuning)
{
    static const char *const frees[] = {"all", "all", "x y z", "x y rz", "z rz", "x z rx ry rz"};
    struct random random = random_seeded(_i);
    int arm = _i % ALL_ARMS;
    struct buffer settings = {0};
    for (int part = 0; part < SCREW_PARTS; part++) {
        const char *name = part == LINEAR ? "translation" : "rotation";
        double scale = part == LINEAR ? 1 : 3, mass = part == LINEAR ? 1 : 0.03;
        buffer_printf(&settings, "%s/maxJerk=%g;", name,
                      scale * random_magnitude(&random, 0.5, 5000));
        buffer_printf(&settings, "%s/maxAcceleration=%g;", name,
                      scale * random_magnitude(&random, 0.2, 50));
        buffer_printf(&settings, "%s/maxVelocity=%g;", name,
                      scale * random_magnitude(&random, 0.03, 1.5));
        buffer_printf(&settings, "%s/massLookup/y=%g;", name,
                      mass * random_magnitude(&random, 0.1, 30));
        buffer_printf(&settings, "%s/dampingLookup/y=%g;", name,
                      mass * random_magnitude(&random, 10, 300));
    }
    if (arm != NO_URDF) {
        buffer_printf(&settings, "joints/maxVelocity=%g;", random_magnitude(&random, 0.2, 3));
        buffer_printf(&settings, "joints/maxAcceleration=%g;", random_magnitude(&random, 0.5, 100));
    }
    buffer_printf(&settings, "free=%s;", frees[random_below(&random, COUNT_OF(frees))]);
    buffer_printf(&settings, "frame=%s;", random_chance(&random, 0.5) ? "tool" : "base");
    struct bed *bed = create(arm, buffer_text(&settings), random_chance(&random, 0.5) ? BOX : "");
    struct tally tally = {0};
    bed_set_period(bed, random_magnitude(&random, 0.00025, 0.01));
    bed->inputs.target = bed->state.motion.pose;
    while (tally.ticks < 4000) {
        if (random_chance(&random, 0.3))
            change_something(bed, &random, &tally);
        shove(bed, &random, 1200, &tally);
    }
    ck_assert_int_le(tally.stuck_ticks, tally.ticks / 10);
    buffer_free(&settings);
    bed_destroy(bed);
}

/* At 1 m/s² and 20 m/s³, the acceleration is down to 0.2 m/s² after 40 ms at best. */
START_TEST(a_lowered_acceleration_limit_is_eased_into_with_no_stop)
{
    struct bed *bed = create(_i, SMOOTH, "");
    struct tally tally = {0};
    bed->hand = push(0, 0, 70);
    run(bed, 30, &tally);
    ck_assert_double_ge(vec3_length(bed->acceleration.linear), 0.9);
    bed_retune(bed, "translation/maxAcceleration=0.2");
    run(bed, 30, &tally);
    for (int tick = 0; tick < 150; tick++) {
        run(bed, 1, &tally);
        ck_assert(!arm_is_stopping(&bed->state));
        ck_assert_double_le(vec3_length(bed->acceleration.linear), 0.2 * (1 + TOLERANCE));
    }
    ck_assert_double_ge(bed->twist.linear.z, 0.1);
    bed_destroy(bed);
}

/* The halt must not undo a lock's tiny error with more jerk than the rotation has. */
START_TEST(very_unequal_jerk_limits_do_not_leave_it_stuck)
{
    struct bed *bed =
        create(0, "translation/maxJerk=1000; rotation/maxJerk=1.5;", "free=x z rx ry rz");
    struct tally tally = {0};
    bed->state.motion.lock_error.linear.y = 1e-6;
    bed->hand = push(0, 0, 12);
    run(bed, 500, &tally);
    ck_assert_double_eq_tol(bed->twist.linear.z, 0.1, 1e-3);
    bed_destroy(bed);
}

START_TEST(a_jerk_limit_can_be_set_and_lifted_in_motion)
{
    struct random random = random_seeded(_i);
    struct bed *bed = create(_i, BOX, "translation/maxVelocity=0.15");
    struct tally tally = {0};
    for (int round = 0; round < 6; round++) {
        bed_run(bed, random_load(&random, 70, 4), random_between(&random, 0.01, 0.4));
        bed_retune(bed, JERK_LIMITS);
        bed_run(bed, bed->hand, 0.5);
        ck_assert_double_eq(bed->limits.agility.jerk[LINEAR], 20);
        shove(bed, &random, 500, &tally);
        bed_retune(bed, "translation/maxJerk=.inf; rotation/maxJerk=.inf");
    }
    ck_assert_double_ge(tally.jerk, 0.95);
    bed_destroy(bed);
}

/* At 0.2 m/s the tool needs about 40 mm to stop. */
START_TEST(they_hold_when_a_retune_brings_a_wall_nearer)
{
    static const double gaps[] = {0.1, 0.045, 0.005, -0.05};
    struct bed *bed = create(_i % NIMBLE_ARMS, SMOOTH, "");
    struct tally tally = {0};
    bed_run(bed, push(0, -24, 0), 0.6);
    double gap = gaps[_i / NIMBLE_ARMS];
    bed_mark(bed);
    bed_retune(bed, "workspace/min=-.inf %.17g -.inf", bed_point(bed).y - gap);
    for (int tick = 0; tick < 1000; tick++) {
        tally.leeways[0] = gap < 0.04 ? 1 : 0;
        run(bed, 1, &tally);
    }
    ck_assert_double_eq_tol(-bed_moved(bed).linear.y, fmax(gap, 0.04), gap > 0.04 ? 3e-4 : 0.005);
    bed->hand = push(0, 12, 0);
    run(bed, 200, &tally);
    ck_assert_double_gt(bed->twist.linear.y, 0.09);
    bed_destroy(bed);
}

START_TEST(a_push_gives_its_speed_and_the_arm_rests_once_it_is_let_go)
{
    struct random random = random_seeded(_i);
    struct bed *bed = create(_i % NIMBLE_ARMS, SMOOTH,
                             _i < NIMBLE_ARMS ? "" : "free=x y z; translation/massLookup/y=0.05");
    struct tally tally = {0};
    bed->hand = random_load(&random, 12, 0);
    run(bed, 300, &tally);
    ck_assert_double_le(degrees_between(bed_moved(bed).linear, bed->hand.linear), 0.05);
    ck_assert_double_eq_tol(vec3_length(bed->twist.linear), 12. / 120, 2e-4);
    ck_assert_double_le(tally.speed * 0.25, 1.01 * 12 / 120);
    ck_assert_double_le(vec3_length(bed_moved(bed).angular), 1e-4);
    bed->hand = push(0, 0, 0);
    run(bed, 1000, &tally);
    ck_assert(screw_is_zero(&bed->outputs.twist));
    bed_destroy(bed);
}

/* Round and round on the floor, at a steady distance from it and with no halt. */
START_TEST(it_slides_along_a_wall_and_leaves_it_at_once)
{
    struct bed *bed = create(_i, SMOOTH, "");
    struct tally tally = {0};
    double floor = bed_point(bed).z - 0.02;
    bed_retune(bed, "workspace/min=-.inf -.inf %.17g", floor);
    bed_run(bed, push(0, 0, -40), 2);
    for (int tick = 0; tick < 3000; tick++) {
        bed->hand = push(-18 * cos(tick * 0.006), 18 * sin(tick * 0.006), -40);
        run(bed, 1, &tally);
        ck_assert(fabs(bed_point(bed).z - floor - 2e-4) < 2e-5);
    }
    ck_assert_double_ge(tally.speed, 0.4);
    ck_assert_int_eq(tally.halting_ticks, 0);
    bed->hand = push(0, 0, 12);
    run(bed, 25, &tally);
    ck_assert_double_gt(bed->twist.linear.z, 0.005);
    bed_destroy(bed);
}

/* The six joints end up in a crease, with a stretched elbow and a nearly straight wrist. */
START_TEST(a_steady_push_into_full_stretch_does_not_make_it_ring)
{
    static const char *const tunings[] = {
        JERK_LIMITS, "translation/maxJerk=5; rotation/maxJerk=20;",
        "translation/maxJerk=5; rotation/maxJerk=20;"
        "translation/massLookup/y=20; translation/dampingLookup/y=30;"};
    struct random random = random_seeded(_i / COUNT_OF(tunings));
    struct bed *bed = create(0, tunings[_i % COUNT_OF(tunings)], "");
    struct tally tally = {0}, late = {0};
    bed->hand = random_load(&random, 70, 0);
    run(bed, 10000, &tally);
    for (int tick = 0; tick < 500; tick++) {
        run(bed, 1, &late);
        if (vec3_length(bed->acceleration.linear) > 0.1)
            ck_abort_msg("it rings, at %g m/s²", vec3_length(bed->acceleration.linear));
    }
    ck_assert_double_ge(late.least_dexterity, 0.025);
    bed_destroy(bed);
}

/* It runs into the end, or starts right on it. */
START_TEST(it_slides_along_a_joint_limit)
{
    struct bed *bed = create(
        0, SMOOTH, _i ? "joints/maxPosition=0.2 9 9 9 9 9" : "joints/maxPosition=0.25 9 9 9 9 9");
    struct tally tally = {0};
    bed->hand = push(0, 50, 6);
    run(bed, 1000, &tally);
    ck_assert_double_eq_tol(bed->outputs.joints[0].position, bed->model.max_position[0], 1e-3);
    ck_assert_double_gt(bed->twist.linear.z, 0.02);
    ck_assert_int_eq(bed->outputs.held_by_joints, 1);
    ck_assert_int_eq(tally.halting_ticks, 0);
    bed->hand = push(0, -12, 0);
    run(bed, 50, &tally);
    ck_assert_double_lt(bed->outputs.joints[0].velocity, -0.02);
    bed_destroy(bed);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_limits_hold_together_under_shoves, 0, 3 * COUNT_OF(variants));
    tcase_add_loop_test(tests, they_hold_with_no_urdf, 0, VARIANTS_WITH_NO_URDF);
    tcase_add_loop_test(tests, they_hold_at_other_periods, 0, 12);
    tcase_add_loop_test(tests, they_hold_from_any_start, 0, 3 * COUNT_OF(variants));
    tcase_add_loop_test(tests, they_hold_with_springs_jogs_stops_slowing_and_retunes, 0,
                        2 * ALL_ARMS);
    tcase_add_loop_test(tests, they_hold_while_presets_change_the_limits_and_the_locks, 0,
                        2 * ALL_ARMS);
    tcase_add_loop_test(tests, they_hold_for_any_tuning, 0, 6 * ALL_ARMS);
    tcase_add_loop_test(tests, a_lowered_acceleration_limit_is_eased_into_with_no_stop, 0,
                        ALL_ARMS);
    tcase_add_test(tests, very_unequal_jerk_limits_do_not_leave_it_stuck);
    tcase_add_loop_test(tests, a_jerk_limit_can_be_set_and_lifted_in_motion, 0, ALL_ARMS);
    tcase_add_loop_test(tests, they_hold_when_a_retune_brings_a_wall_nearer, 0, 4 * NIMBLE_ARMS);
    tcase_add_loop_test(tests, a_push_gives_its_speed_and_the_arm_rests_once_it_is_let_go, 0,
                        2 * NIMBLE_ARMS);
    tcase_add_loop_test(tests, it_slides_along_a_wall_and_leaves_it_at_once, 0, ALL_ARMS);
    tcase_add_loop_test(tests, a_steady_push_into_full_stretch_does_not_make_it_ring, 0, 21);
    tcase_add_loop_test(tests, it_slides_along_a_joint_limit, 0, 2);
}
