/* A new tuning that lands on a moving axis. */
#include "support/fingerprint.h"
#include "support/retuning.h"
#include "support/rig.h"

const char suite_name[] = "retune";

static void set(const char *path, const char *value)
{
    ck_assert(rig_set(path, value));
}

static const struct {
    const char *path, *value, *output;
    double from, to;
} glides[] = {
    {"x/admittance/massLookup", "12", "x/admittance/massCoefficient", 4, 12},
    {"x/admittance/massLookup", "1", "x/admittance/massCoefficient", 4, 1},
    {"x/admittance/dampingLookup", "8", "x/admittance/dampingCoefficient", 80, 8},
    {"x/admittance/positionCoefficientLookup", "3", "x/admittance/dampingCoefficient", 80, 240},
    {"x/admittance/stiffnessLookup", "400", "x/admittance/stiffnessCoefficient", 0, 400},
    {"x/sensor/scale", "3", "x/admittance/sensedForce", 5, 15},
    {"x/sensor/offset", "-2", "x/admittance/sensedForce", 5, 3},
};

START_TEST(a_coefficient_glides_in_a_straight_line_over_retune_time)
{
    rig_start_running(_i % 2 ? "retuneTime: 200ms" : "", "");
    int ticks = _i % 2 ? 200 : 500;
    rig_push(5, 500);
    set(glides[_i].path, glides[_i].value);
    for (int tick = 0; tick < ticks + 10; tick++) {
        rig_tick();
        double expected = blend(glides[_i].from, glides[_i].to, greater(1 - 1.0 * tick / ticks, 0));
        REQUIRE(fabs(rig_read(glides[_i].output) - expected) < 1e-9, "tick %d: %.12g, not %.12g",
                tick, rig_read(glides[_i].output), expected);
    }
}
END_TEST

#define TAPERED TRAVEL ", " SPEED_LIMIT ", velocityLimiterLookup: 0.1"
/* The mass is so light that any step in a force or a coefficient is a step in the velocity. */
static const struct {
    const char *keys, *key, *value;
    double jog;
} changes[] = {
    {"", "massLookup", "100", 0},
    {"", "dampingLookup", "40", 0},
    {"", "dampingLookup", "{x: [0, 0.2], y: [100, 300]}", 0},
    {"", "stiffnessLookup", "200", 0},
    {"stiffnessLookup: 200", "stiffnessLookup", "0", 0},
    {"", "positionCoefficientLookup", "4", 0},
    {"", "velocityCoefficientLookup", "0.5", 0},
    {"", "useNegativeCoefficients", "false", 0},
    {"", "enable", "false", 0.05},
    {"measuredTorqueDeadZoneMode: subtract", "measuredTorqueDeadZone", "6", 0},
    {"", "measuredTorqueDeadZone", "20", 0},
    {"measuredTorqueDeadZone: 6", "measuredTorqueDeadZoneMode", "subtract", 0},
    {"measuredTorqueDeadZone: 20", "measuredTorqueDeadZone", "0", 0},
    {"", "actuatorFeedForwardGain", "4", 0},
    {"", "massCorrection", "0.9", 0},
    {"stiffnessLookup: 400", "springTorqueLimit", "1", 0},
    {"stiffnessLookup: 400, springTorqueLimit: 1", "springTorqueLimit", ".inf", 0},
    {"damperTorqueLimit: 20", "damperTorqueLimit", ".inf", 0},
    {"", "velocityIntegrator/outputMax", "0.01", 0},
    {"", "velocityIntegrator/outputMax", "0.01", 0.1},
    {"", "velocityIntegrator/outputMin", "-0.01", -0.12},
    {"velocityIntegrator: {outputMin: -1, outputMax: 0.01}", "velocityIntegrator/outputMax", ".inf",
     0.1},
    {"", "velocityIntegrator/inputMin", "-0.01", 0},
    {"", "torqueLimiter", "{enable: true, min: -1, max: 1}", 0},
    {TRAVEL, "positionLimitLookup", "{x: [0, 0.1], y: [20, 0]}", 0},
    {TRAVEL ", " SPEED_LIMIT, "velocityLimiterLookup", "0.05", 0},
    {TAPERED, "velocityLimiterLookup", "1", 0},
    {"positionIntegrator: {outputMax: 0.01}", "positionIntegrator/outputMax", "1", 0.1},
    {"enable: false, dampingLookup: 8000", "enable", "true", 0.1},
    {"velocityIntegrator: {outputMin: -1, outputMax: 1, inputMax: 0.05}, dampingLookup: 8000",
     "velocityIntegrator/inputMax", ".inf", 0.1},
    {SPEED_LIMIT ", dampingLookup: 8000, velocityLimiterLookup: {x: [0, 1], y: [1, 0.1], "
                 "input: x/admittance/externalMassFactor}",
     "velocityLimiterLookup/y", "[1, 1]", 0.2},
    {"", "dampingLookupLowPass/omega", "1", 0},
    {"", "massLowPass/enable", "false", 0},
    {"", "anc/enable", "true", 0},
};

START_TEST(no_kind_of_change_steps_the_position_or_the_velocity)
{
    struct buffer text = {0};
    buffer_printf(&text, "massLookup: 0.01, %s", changes[_i].keys);
    rig_start_running("", text.data);
    rig_write(SPRING, 1);
    rig_write(JOG, changes[_i].jog);
    rig_write("x/admittance/actuatorFeedForwardTorque", 2);
    rig_push(8, 300);

    buffer_clear(&text);
    buffer_printf(&text, "x/admittance/%s", changes[_i].key);
    set(text.data, changes[_i].value);
    buffer_free(&text);
    struct motion_extremes seen = rig_run(600).setpoint;
    ck_assert_msg(seen.velocity_step < 0.005 && seen.position_step < 0.3e-3,
                  "%s: %s steps by %g m/s and %g m", changes[_i].key, changes[_i].value,
                  seen.velocity_step, seen.position_step);
}
END_TEST

START_TEST(a_second_retune_goes_on_from_where_the_first_has_got_to)
{
    rig_start_running("", "");
    rig_push(5, 500);
    set("x/admittance/dampingLookup", "280");
    rig_run(251);
    set("x/admittance/dampingLookup", "1000");
    set("x/admittance/dampingLookup", "80");
    rig_tick();
    assert_near(rig.model->damping, 180, 1e-9);
    rig_run(500);
    assert_exactly(rig.model->damping, 80);
}
END_TEST

START_TEST(a_lowered_velocity_limit_is_a_ramp)
{
    rig_start_running("", SPEED_LIMIT);
    rig_push(80, 500);
    set("x/admittance/velocityIntegrator/outputMax", "0.05");
    assert_near(rig_run(501).setpoint.velocity_step, 0.2 / 500, 1e-12);
    assert_exactly(rig.setpoint->velocity, 0.05);
}
END_TEST

/* It only ever takes from the net force, so it needs no glide. */
START_TEST(a_new_torque_limiter_passes_no_more_than_the_net_force_and_the_limits_allow)
{
    static const char *const limiters[] = {"{enable: false}", "{enable: true, min: -0.1, max: 0.1}",
                                           "{enable: true, min: -40, max: 40}"};
    rig_start_running("", TRAVEL ", torqueLimiter: {enable: true, min: -1, max: 1}, "
                                 "velocityIntegrator: {outputMin: -0.25, outputMax: 0.25, "
                                 "inputMin: -4, inputMax: 4}");
    double force = _i % 2 ? 10 : 100, most_step = lesser(force / 4, 4) * 1e-3 + 1e-12;
    rig_push(force, 200);
    set("x/admittance/torqueLimiter", limiters[_i / 2]);
    ck_assert_double_le(rig_run(100).setpoint.velocity_step, most_step);
    struct motion_extremes seen = rig_run(3000).setpoint;
    ck_assert_double_le(seen.velocity_step, 4e-3 + 1e-12);
    ck_assert_double_le(seen.velocity.max, 0.25);
    assert_exactly(seen.position.max, 0.1);
}
END_TEST

START_TEST(a_ramping_velocity_limit_leaves_room_to_brake)
{
    rig_start_running("", TRAVEL
                      ", velocityIntegrator: {outputMin: -1, outputMax: 0.25, inputMin: -1}");
    rig_push(80, 250);
    set("x/admittance/velocityIntegrator/outputMax", "0.05");
    ck_assert_double_le(rig_run(1000).setpoint.velocity_step, 1e-3 + 1e-12);
    assert_near(rig.setpoint->position, 0.1, 1e-12);
}
END_TEST

START_TEST(a_narrowed_travel_waits_for_a_ramp_and_then_holds_the_axis)
{
    rig_start_running("", "");
    rig_push(8, 1000);
    rig.frame.units[0].events |= EVENT_BRAKE;
    ck_assert_double_le(rig_run(100).setpoint.velocity_step, 0.1 / 100 + 1e-9);
    assert_exactly(rig.setpoint->velocity, 0);
    assert_exactly(rig.axis->state, STATE_RUNNING);
    set("x/admittance/positionIntegrator/outputMax", "0.01");
    assert_exactly(rig_run(100).setpoint.position_step, 0);
    ck_assert(rig.setpoint->position > 0.09);
}
END_TEST

static struct {
    double speed, worst_change;
} differences;

static void tick_and_differentiate(void)
{
    double before = rig.setpoint->position;
    rig_tick();
    double speed = (rig.setpoint->position - before) / 1e-3;
    differences.worst_change = greater(differences.worst_change, fabs(speed - differences.speed));
    differences.speed = speed;
}

#define TAPER "velocityLimiterLookup: {x: [0, 0.05], y: [0.02, 1]}"
#define GENTLE "inputMin: -0.5, inputMax: 0.5"
/* The first rests 62 mm on, outside the new travel. A stop takes 0.25 m/s off in 100 ms. */
static const struct {
    const char *old_limits, *new_limits, *keys;
    double old_room, new_room, most_acceleration;
} nearer_ends[] = {
    {GENTLE, GENTLE, "", 5, 0.02, 0.5},
    {GENTLE, GENTLE, TAPER, 5, 0.02, 0.5},
    {GENTLE, GENTLE, "", 5, 0.063, 0.5},
    {GENTLE, GENTLE, "", 5, -0.02, 0.5},
    {"inputMin: -2, inputMax: 2", GENTLE, "", 0.03, 0.03, 2},
    {"", "", TAPER, 5, 0.02, 40.0 / 4}, /* no limit: only what the push gives the mass */
};

static void retune_travel(double direction, const char *limits, const char *keys, double room)
{
    struct buffer yaml = {0};
    buffer_printf(&yaml,
                  "{version: 1, period: 1ms, modbus: {}, axes: [{name: x, admittance: {"
                  "massLookup: 2, dampingLookup: 40, useNegativeCoefficients: true, "
                  "velocityIntegrator: {outputMin: -0.25, outputMax: 0.25, %s}, "
                  "positionIntegrator: {output%s: %.17g}, %s}}]}",
                  limits, direction > 0 ? "Max" : "Min", rig.setpoint->position + direction * room,
                  keys);
    retune_after_braking(yaml.data, tick_and_differentiate);
    buffer_free(&yaml);
}

START_TEST(an_end_of_travel_that_is_too_near_is_braked_for_within_the_limit)
{
    double direction = _i % 2 ? -1 : 1;
    const __typeof__(*nearer_ends) *end = &nearer_ends[_i / 2];
    rig_start_running("", SPEED_LIMIT);
    retune_travel(direction, end->old_limits, end->keys, 5);
    rig_push(direction * 40, 1500);
    retune_travel(direction, end->old_limits, end->keys, end->old_room);
    differences = (__typeof__(differences)){.speed = direction * 0.25};
    assert_exactly(rig.setpoint->velocity, differences.speed);

    retune_travel(direction, end->new_limits, end->keys, end->new_room);
    for (int tick = 0; tick < 3000; tick++)
        tick_and_differentiate();
    /* A tick's mean speed moves from the middle of its change to the end as braking sets in. */
    ck_assert_double_le(differences.worst_change / 1e-3, 1.5 * end->most_acceleration + 1e-6);
    assert_exactly(rig.setpoint->velocity, 0);
    assert_exactly(rig.axis->state, STATE_RUNNING);
}
END_TEST

static double driving_force(void)
{
    return rig.model->acceleration_torque + rig.model->output_torque;
}

/* Runs with a steady push and a ripple of 40 ticks. Gives the largest step of the driving force. */
static double force_step(double push, double ripple, int ticks)
{
    static int phase;
    double step = 0;
    for (; ticks > 0; ticks--) {
        double before = driving_force();
        rig_push(push + ripple * sin(2 * M_PI * (phase++ % 40) / 40), 1);
        step = greater(step, fabs(driving_force() - before));
    }
    return step;
}

START_TEST(an_axis_that_waited_for_a_retune_keeps_its_spring_and_eases_into_its_jog)
{
    rig_start_running("", "stiffnessLookup: 100");
    rig_write(SPRING, 1);
    rig_write(JOG, 0.1);
    rig_push(5, 10000);
    for (int tick = 0; tick < 150; tick++) {
        rig.frame.units[0].events |= EVENT_BRAKE;
        rig_tick();
    }
    assert_near(rig.model->spring_force, 5, 1e-3);
    set("x/admittance/positionIntegrator/outputMax", "5");
    ck_assert_double_lt(rig_run(250).setpoint.velocity_step, 1.1 * 0.1 / 500);
    rig_write(JOG, 0);
    rig_tick();
    assert_near(rig.setpoint->velocity, 0, 1e-3);
}
END_TEST

START_TEST(a_dead_zone_that_keeps_changing_glides_and_passes_nothing_new)
{
    static const char *const widths[] = {"10", "1", "20", "6", "2", "9"};
    rig_start_running("", "measuredTorqueDeadZone: 0.5");
    rig_push(8, 100);
    for (int i = 0; i < COUNT_OF(widths); i++) {
        set("x/admittance/measuredTorqueDeadZone", widths[i]);
        set("x/admittance/measuredTorqueDeadZoneMode", i == 3 ? "subtract" : "gate");
        ck_assert_double_le(force_step(8, 0, 50 + 100 * _i), 8.0 / 500 + 1e-9);
    }
    rig_push(0.4, 1);
    assert_near(driving_force(), 0, 1e-12);
}
END_TEST

START_TEST(a_new_push_back_never_pulls_towards_the_end)
{
    rig_start_running("", TRAVEL);
    rig_push(20, 1000);
    set("x/admittance/positionLimitLookup", "{x: [0, 0.01], y: [20, 0]}");
    rig_push(-40, 100);
    ck_assert_double_lt(rig.setpoint->position, 0.089);
    assert_near(rig.model->spring_force, 0, 1e-12);
}
END_TEST

START_TEST(a_quicker_acceleration_filter_closes_its_gap_gradually)
{
    rig_start_running("", "accelerationLowPass: {enable: true, omega: 2}");
    rig_push(8, 300);
    double gap = rig.setpoint->acceleration, last = gap;
    ck_assert_double_gt(gap, 0.1);
    set("x/admittance/accelerationLowPass/enable", "false");
    for (int tick = 0; tick < 600; tick++) {
        rig_tick();
        REQUIRE(fabs(rig.setpoint->acceleration - last) < gap / 200, "a step in tick %d", tick);
        last = rig.setpoint->acceleration;
    }
    assert_near(last, 0, 1e-6);
}
END_TEST

#define RIPPLE_STEP (3 * 2 * M_PI / 40)

static void start_cancelling(int extra_ticks)
{
    rig_start_running("", "anc: {enable: true, slowAverageMaxSamples: 200}");
    force_step(5, 3, 2000 + extra_ticks);
    ck_assert_double_lt(force_step(5, 3, 40), 0.01);
}

START_TEST(a_canceller_that_is_turned_off_and_on_fades_out_and_in)
{
    start_cancelling(10 * _i);
    set("x/admittance/anc/enable", "false");
    ck_assert_double_lt(force_step(5, 3, 50), 0.15 * RIPPLE_STEP);
    ck_assert_double_lt(force_step(5, 3, 500), 1.02 * RIPPLE_STEP);
    assert_exactly(rig.model->noise_correction, 0);
    set("x/admittance/anc/enable", "true");
    ck_assert_double_lt(force_step(5, 3, 2000), 1.02 * RIPPLE_STEP);
    ck_assert_double_lt(force_step(5, 3, 40), 0.01);
}
END_TEST

START_TEST(a_canceller_that_keeps_being_retuned_never_steps_the_force)
{
    start_cancelling(0);
    for (int i = 0; i < 12; i++) {
        set("x/admittance/anc/averageMaxSamples", i % 2 ? "100" : "60");
        ck_assert_double_lt(force_step(5, 3, 10 + 170 * _i + 7 * i), 1.05 * RIPPLE_STEP);
    }
}
END_TEST

START_TEST(a_fading_wave_is_muted_when_its_ripple_stops)
{
    start_cancelling(0);
    set("x/admittance/anc/enable", "false");
    force_step(5, 0, 45);
    assert_near(force_step(5, 0, 500), 0, 1e-12);
}
END_TEST

START_TEST(a_lowered_acceleration_limit_lengthens_a_stop_under_way)
{
    rig_start_running("", "");
    rig_push(8, 1000);
    rig_write("x/run", 0);
    rig_run(50);
    set("x/admittance/velocityIntegrator/inputMin", "-0.1");
    ck_assert_double_le(rig_run(600).setpoint.velocity_step, 1e-4 + 1e-12);
    assert_exactly(rig.axis->state, STATE_IDLE);
}
END_TEST

START_TEST(a_lowered_rate_limit_is_a_ramp)
{
    rig_start_axes(OFFLINE, "{name: x, " ACTUATOR "}");
    rig_write(DEMAND, 1);
    rig_run(100);
    assert_warns(RATE_LIMIT);
    set("x/actuator/rateLimit", "0.2");
    ck_assert_double_lt(rig_run(510).actuator.velocity_step, 0.002);
    assert_near(rig.actuator->velocity, 0.2, 1e-9);
}
END_TEST

START_TEST(actuator_limits_that_exclude_the_position_are_refused)
{
    rig_start_axes(OFFLINE, "{name: x, " ACTUATOR "}");
    rig_write(DEMAND, 0.5);
    rig_run(1000);
    set("x/actuator/maxDeflection", "0.6");
    ck_assert(!rig_set("x/actuator/maxDeflection", "0.4"));
    ck_assert(rig_run(100).actuator.position_step < 1e-12);
}
END_TEST

static uint64_t wander(bool reloads)
{
    rig_start_running(FOLLOWER ", sensor: {lowPassOmega: 90, notchFrequency: 30}",
                      "anc: {enable: true}, dampingLookup: {x: [0, 0.1], y: [40, 90]}");
    for (int tick = 0; tick < 3000; tick++) {
        if (tick == 1000)
            set("x/admittance/massLookup", "8");
        if (reloads && tick % 300 == 0)
            set("x/stopTime", "0.1");
        rig_push(3 + sin(tick / 8.0), 1);
    }
    ck_assert(rig.model->noise_correction != 0);
    return unit_fingerprint(&rig.engine->units[0]);
}

START_TEST(an_unchanged_reload_changes_no_bit)
{
    uint64_t left_alone = wander(false);
    ck_assert_uint_eq(wander(true), left_alone);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_coefficient_glides_in_a_straight_line_over_retune_time, 0,
                        COUNT_OF(glides));
    tcase_add_loop_test(tests, no_kind_of_change_steps_the_position_or_the_velocity, 0,
                        COUNT_OF(changes));
    tcase_add_test(tests, a_second_retune_goes_on_from_where_the_first_has_got_to);
    tcase_add_test(tests, a_lowered_velocity_limit_is_a_ramp);
    tcase_add_loop_test(
        tests, a_new_torque_limiter_passes_no_more_than_the_net_force_and_the_limits_allow, 0, 6);
    tcase_add_test(tests, a_ramping_velocity_limit_leaves_room_to_brake);
    tcase_add_test(tests, a_narrowed_travel_waits_for_a_ramp_and_then_holds_the_axis);
    tcase_add_loop_test(tests, an_end_of_travel_that_is_too_near_is_braked_for_within_the_limit, 0,
                        2 * COUNT_OF(nearer_ends));
    tcase_add_loop_test(tests, a_dead_zone_that_keeps_changing_glides_and_passes_nothing_new, 0, 5);
    tcase_add_test(tests, an_axis_that_waited_for_a_retune_keeps_its_spring_and_eases_into_its_jog);
    tcase_add_test(tests, a_new_push_back_never_pulls_towards_the_end);
    tcase_add_test(tests, a_quicker_acceleration_filter_closes_its_gap_gradually);
    tcase_add_loop_test(tests, a_canceller_that_is_turned_off_and_on_fades_out_and_in, 0, 4);
    tcase_add_loop_test(tests, a_canceller_that_keeps_being_retuned_never_steps_the_force, 0, 5);
    tcase_add_test(tests, a_fading_wave_is_muted_when_its_ripple_stops);
    tcase_add_test(tests, a_lowered_acceleration_limit_lengthens_a_stop_under_way);
    tcase_add_test(tests, a_lowered_rate_limit_is_a_ramp);
    tcase_add_test(tests, actuator_limits_that_exclude_the_position_are_refused);
    tcase_add_test(tests, an_unchanged_reload_changes_no_bit);
}
