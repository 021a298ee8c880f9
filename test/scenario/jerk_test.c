/*
 * The jerk limit, judged by the differences of the position alone. TEST_JERK_CASES sets how long
 * that is tried at random.
 */
#include <stdio.h>
#include <stdlib.h>

#include "config/load.h"
#include "support/path_judge.h"
#include "support/random.h"
#include "support/rig.h"

const char suite_name[] = "jerk";

#define DEFAULT_CASES 80
#define TICKS_PER_CASE 4000

struct tuning {
    struct path_limits of_preset[2];
};

static struct trial {
    struct random random;
    int seed, tick, preset;
    struct tuning tuning;
    double dt;
    struct path_judge judge;
} trial;

static struct {
    long retunes, presets, brakes, stops, tares, easings;
    uint64_t warnings;
    double jerk_share;
} met;

static bool chance(double probability)
{
    return random_chance(&trial.random, probability);
}

static double size(double low, double high)
{
    return random_magnitude(&trial.random, low, high);
}

static double either_way(double low, double high)
{
    return chance(0.25) ? 0 : chance(0.5) ? size(low, high) : -size(low, high);
}

static struct path_limits random_model(struct buffer *yaml)
{
    struct path_limits limits = {size(2, 1e4),
                                 {-size(0.2, 200), size(0.2, 200)},
                                 {-size(0.02, 1), size(0.02, 1)},
                                 {-size(0.002, 0.3), size(0.002, 0.3)}};
    buffer_printf(yaml, "stabilizer: {enable: %s}, admittance: {maxJerk: %.17g,\n",
                  chance(0.2) ? "true" : "false", limits.jerk);
    buffer_printf(yaml, "  massLookup: %g, dampingLookup: %g, stiffnessLookup: %g, enable: %s,\n",
                  size(0.01, 30), size(1, 500), size(10, 1e4), chance(0.95) ? "true" : "false");
    if (chance(0.5))
        buffer_printf(yaml, "  springTorqueLimit: .inf, damperTorqueLimit: .inf,\n");
    if (chance(0.3))
        buffer_printf(yaml, "  velocityLimiterLookup: {x: [0, %g], y: [0.05, 1]},\n",
                      size(1e-3, 0.1));
    if (chance(0.3))
        buffer_printf(yaml, "  positionLimitLookup: {x: [0, %g], y: [20, 0]},\n", size(1e-3, 0.1));
    buffer_printf(yaml, "  velocityIntegrator: {outputMin: %.17g, outputMax: %.17g",
                  limits.speed.min, limits.speed.max);
    if (chance(0.6)) {
        buffer_printf(yaml, ", inputMin: %.17g, inputMax: %.17g", limits.acceleration.min,
                      limits.acceleration.max);
    } else {
        buffer_printf(yaml, ", inputMin: -.inf, inputMax: .inf");
        limits.acceleration = (struct range){-INFINITY, INFINITY};
    }
    buffer_printf(yaml, "},\n  positionIntegrator: {outputMin: %.17g, outputMax: %.17g}}",
                  limits.travel.min, limits.travel.max);
    return limits;
}

static struct tuning random_tuning(struct buffer *yaml)
{
    struct tuning tuning;
    buffer_printf(yaml,
                  "version: 1\nperiod: %g\nmodbus: {}\nretuneTime: %g\n"
                  "axes: [{name: x, stopTime: %g, sensor: {tareTime: 20ms},\n"
                  "  forceControl: {contactStiffness: 1e4, delay: 0, maxSearch: 1},\n",
                  trial.dt, size(0.005, 0.5), size(0.005, 0.5));
    tuning.of_preset[0] = random_model(yaml);
    buffer_printf(yaml, ",\n  presets: [{name: other, ");
    tuning.of_preset[1] = random_model(yaml);
    buffer_printf(yaml, "}]}]\n");
    return tuning;
}

static void take_up_limits(void)
{
    path_judge_change(&trial.judge, trial.tuning.of_preset[trial.preset]);
}

static void check_tick(void)
{
    rig_tick();
    if (rig.axis->active_preset != trial.preset) {
        trial.preset = (int)rig.axis->active_preset;
        take_up_limits();
        met.presets++;
    }
    trial.tick++;
    REQUIRE(path_judge_accepts(&trial.judge, rig.setpoint->position), "seed %d, tick %d: %s",
            trial.seed, trial.tick, trial.judge.complaint);
    if (trial.judge.age > 2)
        met.jerk_share = greater(met.jerk_share, fabs(trial.judge.jerk) / trial.judge.now.jerk);
    met.warnings |= warnings_in(rig.axis);
}

/* As the daemon does: the axis brakes under the old tuning until the new one fits. */
static void brake_for(const struct buffer *yaml)
{
    struct error error;
    struct config *next = config_load(
        &(struct config_source){"next", yaml->data, yaml->size, .strictness = FOR_SIMULATION},
        &error);
    REQUIRE(next, "%s", error.text);
    for (int ticks = 0; engine_retune_overruns(rig.engine, &next->engine); ticks++) {
        REQUIRE(ticks * trial.dt < 10, "seed %d: the retune never fits", trial.seed);
        rig.frame.units[0].events |= EVENT_BRAKE;
        met.brakes++;
        check_tick();
    }
    config_free(next);
}

static void retune(void)
{
    struct buffer yaml = {0};
    struct tuning next = random_tuning(&yaml);
    brake_for(&yaml);
    rig_reload(yaml.data);
    buffer_free(&yaml);
    trial.tuning = next;
    take_up_limits();
    met.retunes++;
}

static void disturb(void)
{
    if (chance(0.01))
        rig_write(FORCE, either_way(0.2, 500));
    if (chance(0.003))
        rig_write(JOG, either_way(0.001, 2));
    if (chance(0.002))
        rig_write(OFFSET, either_way(1e-5, 0.2));
    if (chance(0.002))
        rig_write(SPRING, chance(0.6));
    if (chance(0.001))
        rig_write("x/admittance/disableDynamics", chance(0.2));
    if (chance(0.002))
        rig_write("x/forceTarget", chance(0.7) ? 0 : either_way(1, 50));
    if (chance(0.002))
        rig_write(chance(0.5) ? "x/slowPositive" : "x/slowNegative", chance(0.6)   ? 0
                                                                     : chance(0.5) ? 1
                                                                                   : 0.5);
    if (chance(rig.axis->state == STATE_RUNNING ? 0.001 : 0.02)) {
        met.stops += rig.axis->state == STATE_RUNNING;
        rig_write("x/run", rig.axis->state != STATE_RUNNING);
    }
    rig_write("x/clearFault", chance(0.05));
    rig_write("x/tare", chance(0.0005));
    met.tares += rig_read("x/taring") != 0;
    if (chance(0.003))
        rig_write("x/preset", chance(0.5));
    if (chance(0.001))
        retune();
}

static void run_case(int seed)
{
    static const double periods[] = {0.00025, 0.001, 0.001, 0.004};
    trial = (struct trial){.random = random_seeded(seed), .seed = seed, .dt = periods[seed % 4]};
    struct buffer yaml = {0};
    trial.tuning = random_tuning(&yaml);
    trial.judge = path_judge_begin(trial.dt, trial.tuning.of_preset[0]);
    rig_start(OFFLINE, yaml.data);
    buffer_free(&yaml);
    while (trial.tick < TICKS_PER_CASE) {
        disturb();
        check_tick();
    }
    rig_write("x/run", 0);
    for (int ticks = 0; !engine_is_at_rest(rig.engine); ticks++) {
        REQUIRE(ticks * trial.dt < 10, "seed %d: the stop never ends", seed);
        check_tick();
    }
    met.easings += trial.judge.easing_ticks;
}

START_TEST(all_limits_hold_together_whatever_happens)
{
    const char *asked = getenv("TEST_JERK_CASES");
    for (long seed = 0; seed < (asked ? strtol(asked, NULL, 10) : DEFAULT_CASES); seed++)
        run_case((int)seed);
    uint64_t limits = WARNING(JERK_LIMIT) | WARNING(ACCELERATION_LIMIT) | WARNING(VELOCITY_LIMIT) |
                      WARNING(POSITION_LIMIT);
    ck_assert((met.warnings & limits) == limits && met.jerk_share > 0.999);
    ck_assert(met.retunes && met.presets && met.brakes && met.stops && met.tares && met.easings);
}
END_TEST

/* The lag of a jerk limit must not keep a spring swinging. */
START_TEST(a_spring_comes_to_rest)
{
    for (int seed = 0; seed < 60; seed++) {
        trial.random = random_seeded(seed);
        double mass = size(0.05, 10), stiffness = size(200, 2e4),
               push = size(0.005, 0.05) * stiffness;
        double damping = size(0.2, 2) * 2 * sqrt(mass * stiffness);
        char keys[300];
        snprintf(
            keys, sizeof keys,
            "massLookup: %g, dampingLookup: %g, stiffnessLookup: %g, maxJerk: %g, " SPEED_LIMIT,
            mass, damping, stiffness, size(2, 500));
        rig_start_model(keys);
        rig_write(SPRING, 1);
        rig_push(push, 1000);
        rig_push(0, 6000);
        struct range seen = rig_run(500).setpoint.position;
        REQUIRE(seen.min > -5e-5 && seen.max < 5e-5, "%s: %g to %g", keys, seen.min, seen.max);
    }
}
END_TEST

START_TEST(a_light_mass_reaches_its_speed_and_no_more)
{
    rig_start_model("massLookup: 0.01, maxJerk: 20");
    ck_assert_double_le(rig_push(8, 500).setpoint.velocity.max, 0.1 + 1e-12);
    assert_near(rig.setpoint->velocity, 0.1, 1e-12);
    ck_assert_double_ge(rig_push(0, 500).setpoint.velocity.min, -1e-12);
    assert_near(rig.setpoint->velocity, 0, 1e-12);
}
END_TEST

START_TEST(a_limit_that_is_not_reached_changes_next_to_nothing)
{
    double ends[2];
    for (int limited = 0; limited < 2; limited++) {
        rig_start_model(limited ? "stiffnessLookup: 900, maxJerk: 1e4" : "stiffnessLookup: 900");
        rig_write(SPRING, 1);
        assert_exactly(rig_push(5, 200).warnings, 0);
        ends[limited] = rig.setpoint->position;
    }
    assert_near(ends[1], ends[0], 1e-7);
}
END_TEST

START_TEST(the_jog_and_the_offset_arrive_and_leave_the_spring_slack)
{
    rig_start_model(SPEED_LIMIT ", stiffnessLookup: 400, maxJerk: 20");
    rig_write(SPRING, 1);
    rig_tick();
    rig_write(OFFSET, 0.1);
    ck_assert_double_le(rig_run(1000).setpoint.position.max, 0.1 + 1e-12);
    assert_near(rig.setpoint->position, 0.1, 1e-9);
    rig_write(JOG, -0.1);
    rig_run(500);
    assert_near(rig.setpoint->velocity, -0.1, 1e-9);
    assert_near(rig.model->spring_force, 0, 1e-6);
}
END_TEST

START_TEST(it_reaches_the_end_of_travel_and_leaves_it_at_once)
{
    rig_start_model(SPEED_LIMIT ", " TRAVEL ", maxJerk: 20");
    rig_push(30, 1500);
    assert_near(rig.setpoint->position, 0.1, 1e-7);
    assert_exactly(rig_run(100).warnings, WARNING(POSITION_LIMIT));
    rig_push(-1, 1);
    ck_assert_double_lt(rig.setpoint->velocity, 0);
}
END_TEST

START_TEST(a_stop_takes_its_time_or_what_the_limit_needs)
{
    rig_start_model(_i ? SPEED_LIMIT ", maxJerk: 4" : SPEED_LIMIT ", maxJerk: 5000");
    rig_push(100, 1500);
    rig_write("x/run", 0);
    assert_near(rig_run_until(STATE_IDLE), _i ? 500 : 100, 3);
}
END_TEST

START_TEST(the_limit_can_be_set_and_lifted_on_the_move)
{
    rig_start_model(SPEED_LIMIT);
    rig_push(8, 1000);
    rig_set("x/admittance/maxJerk", "10");
    ck_assert_double_lt(rig_run(500).setpoint.velocity_step, 1e-9);
    ck_assert_double_lt(rig_push(0, 10).setpoint.velocity_step, 10 * 10e-6 + 1e-9);
    rig_set("x/admittance/maxJerk", "0");
    rig_run(2000);
    assert_near(rig.setpoint->velocity, 0, 1e-9);
}
END_TEST

START_TEST(a_stop_that_the_limit_has_held_up_ends_gently_without_it)
{
    rig_start_axis(OFFLINE,
                   _i ? "presets: [{name: a, admittance: {maxJerk: 1e4}}]"
                      : "presets: [{name: a, admittance: {maxJerk: 0}}]",
                   SPEED_LIMIT ", maxJerk: 4");
    rig_push(100, 1500);
    rig_write("x/run", 0);
    rig_run(150);
    ck_assert_double_gt(rig.setpoint->velocity, 0.2);
    rig_write("x/preset", 1);
    /* Under the old limit it would have braked at up to 1 m/s², and for as long. */
    ck_assert_double_lt(rig_run(350).setpoint.velocity_step, 1e-3);
    assert_exactly(rig.axis->state, STATE_IDLE);
}
END_TEST

START_TEST(a_lowered_acceleration_limit_is_met_as_soon_as_the_jerk_allows)
{
    rig_start_axis(OFFLINE,
                   "presets: [{name: a, admittance: {velocityIntegrator: {inputMax: 0.5}}}]",
                   "maxJerk: 10");
    rig_push(100, 100);
    rig_write("x/preset", 1);
    for (int tick = 1; tick <= 200; tick++)
        assert_near(rig_run(1).setpoint.velocity_step / 1e-3, greater(1 - 0.01 * tick, 0.5), 1e-9);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, all_limits_hold_together_whatever_happens);
    tcase_add_test(tests, a_spring_comes_to_rest);
    tcase_add_test(tests, a_light_mass_reaches_its_speed_and_no_more);
    tcase_add_test(tests, a_limit_that_is_not_reached_changes_next_to_nothing);
    tcase_add_test(tests, the_jog_and_the_offset_arrive_and_leave_the_spring_slack);
    tcase_add_test(tests, it_reaches_the_end_of_travel_and_leaves_it_at_once);
    tcase_add_loop_test(tests, a_stop_takes_its_time_or_what_the_limit_needs, 0, 2);
    tcase_add_test(tests, the_limit_can_be_set_and_lifted_on_the_move);
    tcase_add_loop_test(tests, a_stop_that_the_limit_has_held_up_ends_gently_without_it, 0, 2);
    tcase_add_test(tests, a_lowered_acceleration_limit_is_met_as_soon_as_the_jerk_allows);
}
