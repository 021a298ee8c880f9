/*
 * The tool's jerk and acceleration limits together with all others, judged by the differences of
 * KDL's pose. The bed itself asserts the joints' limits.
 */
#include "kdl/bed.h"
#include "schema/warning.h"
#include "support/suite.h"

const char suite_name[] = "arm jerk";

#define BOX "workspace/min=0.15 -0.3 0.1; workspace/max=0.7 0.35 0.75;"
#define SMOOTH                                                                                     \
    "translation/maxJerk=20; rotation/maxJerk=60;"                                                 \
    "translation/maxAcceleration=1; rotation/maxAcceleration=4;"

/* As multiples of the limits. */
struct tally {
    double jerk, acceleration, speed;
    int ticks, jerky_ticks, held_ticks, warned_ticks;
};

static void run(struct bed *bed, int ticks, struct tally *tally)
{
    const struct arm_model *model = &bed->model;
    for (; ticks > 0; ticks--) {
        bed_tick(bed);
        double jerk = 0;
        for (int part = 0; part < SCREW_PARTS; part++) {
            jerk = fmax(jerk, vec3_length(bed->jerk.part[part]) / model->agility.jerk[part]);
            tally->acceleration =
                fmax(tally->acceleration,
                     vec3_length(bed->acceleration.part[part]) / model->agility.acceleration[part]);
            tally->speed = fmax(tally->speed,
                                vec3_length(bed->twist.part[part]) / model->ceilings.speed[part]);
        }
        tally->jerk = fmax(tally->jerk, jerk);
        tally->ticks++;
        tally->jerky_ticks += jerk > 1.02;
        tally->held_ticks += (bed->warnings & WARNING(POSITION_LIMIT)) != 0;
        tally->warned_ticks += (bed->warnings & WARNING(JERK_LIMIT)) != 0;
    }
}

static struct bed *create(int arm, const char *limits, const char *more)
{
    return bed_create("%s %s %s; %s", bed_arms[arm], limits, more,
                      arm == 3 ? "startPosition=0.25 -0.9 1.9" : "");
}

static void shove(struct bed *bed, struct random *random, struct tally *tally)
{
    bed->hand = random_load(random, 70, 4);
    run(bed, 5 + random_below(random, 1200), tally);
}

/* Of 20,000, for 6, 7, no and 3 joints. */
static const int most_jerky_ticks[] = {10, 10, 0, 50};

static void assert_smooth(int arm, const struct tally *tally)
{
    ck_assert_int_gt(tally->held_ticks, tally->ticks / 20);
    ck_assert_int_gt(tally->warned_ticks, 0);
    ck_assert_double_le(tally->speed, 1.002);
    ck_assert_double_le(tally->acceleration, 1.02);
    ck_assert_double_ge(tally->jerk, 0.85);
    /* Where a joint's own limit wins, the jerk gives way for a few ticks. */
    ck_assert_int_le(tally->jerky_ticks, most_jerky_ticks[arm]);
}

START_TEST(the_limits_hold_together_under_shoves)
{
    static const char *const variants[] = {"", BOX, BOX "translation/massLookup/y=0.05"};
    struct random random = random_seeded(_i);
    int arm = _i % ALL_ARMS;
    struct bed *bed =
        create(arm, SMOOTH, arm == 2 && _i < ALL_ARMS ? BOX "free=x y z" : variants[_i / ALL_ARMS]);
    struct tally tally = {0};
    while (tally.ticks < 20000)
        shove(bed, &random, &tally);
    assert_smooth(arm, &tally);
    bed_destroy(bed);
}

START_TEST(they_hold_with_springs_jogs_stops_slowing_and_retunes)
{
    struct random random = random_seeded(_i);
    struct bed *bed = create(_i % ALL_ARMS, SMOOTH, BOX);
    struct tally tally = {0};
    bed->inputs.target = bed->state.motion.pose;
    while (tally.ticks < 20000) {
        switch (random_below(&random, 5)) {
        case 0:
            bed->inputs.jog = random_load(&random, random_between(&random, 0, 0.3), 0.5);
            break;
        case 1:
            bed->conditions.running = false;
            arm_stop(&bed->model, &bed->state, 1 + random_below(&random, 100));
            run(bed, 500, &tally);
            ck_assert(!arm_is_stopping(&bed->state));
            bed->conditions.running = true;
            break;
        case 2:
            memset(bed->inputs.slow, 0, sizeof bed->inputs.slow);
            bed->inputs.slow[random_below(&random, 2)].at[random_below(&random, 6)] =
                0.5 * (1 + random_below(&random, 2));
            break;
        default:
            bed_retune(bed, "translation/stiffnessLookup/y=%d; translation/dampingLookup/y=%d",
                       300 * random_below(&random, 3), 40 + random_below(&random, 300));
        }
        bed->hand = random_load(&random, 70, 4);
        run(bed, 5 + random_below(&random, 500), &tally);
    }
    assert_smooth(_i % ALL_ARMS, &tally);
    bed_destroy(bed);
}

START_TEST(the_acceleration_limit_holds_in_corners_with_no_jerk_limit)
{
    struct random random = random_seeded(_i / 2);
    struct bed *bed = create(_i % 2, "translation/maxAcceleration=0.7;", BOX);
    struct tally tally = {0};
    while (tally.ticks < 10000)
        shove(bed, &random, &tally);
    ck_assert_double_eq_tol(tally.acceleration, 1, 0.01);
    bed_destroy(bed);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_limits_hold_together_under_shoves, 0, 3 * ALL_ARMS);
    tcase_add_loop_test(tests, they_hold_with_springs_jogs_stops_slowing_and_retunes, 0,
                        2 * ALL_ARMS);
    tcase_add_loop_test(tests, the_acceleration_limit_holds_in_corners_with_no_jerk_limit, 0, 8);
}
