/*
 * Random retunes at random moments, most of them during the glide of the one before. None may step
 * a force, break a limit in the position's own differences, or move an axis that nobody pushes.
 * TEST_RETUNE_CASES sets how long it runs.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/random.h"
#include "support/retuning.h"
#include "support/rig.h"

const char suite_name[] = "retune_random";

#define DEFAULT_CASES 100
#define TICKS_PER_CASE 4000
#define GLIDE_TICKS 400
#define DT 1e-3

/* The bounds below rest on these extremes of the choices. */
#define MOST_SPEED 0.4
#define MOST_STIFFNESS 300.0
#define MOST_PUSH_BACK 15.0
#define PUSH_BACK_SLOPE 500.0
#define TAPER_SLOPE 20.0
#define QUIET_FORCE 0.04 /* inside every dead zone */

#define LOWPASS(name)                                                                              \
    {                                                                                              \
        name,                                                                                      \
        {                                                                                          \
            "{enable: false}", "{enable: true, omega: 2}", "{enable: true, omega: 200}"            \
        }                                                                                          \
    }

static const struct {
    const char *key, *values[7];
} choices[] = {
    {"massLookup", {"1", "4", "20"}},
    {"dampingLookup", {"30", "80", "200", "{x: [0, 0.4], y: [40, 120]}"}},
    {"stiffnessLookup", {"0", "0", "40", "300"}},
    {"positionCoefficientLookup", {"1", "2", "{x: [-0.2, 0.2], y: [1, 2]}"}},
    {"velocityCoefficientLookup", {"1", "0.5"}},
    {"positionLimitLookup", {"0", "0", "{x: [0, 0.03], y: [15, 0]}", "{x: [0, 0.04], y: [4, 0]}"}},
    {"velocityLimiterLookup",
     {"1", "0.3", "{x: [0, 0.05], y: [0.02, 1]}", "{x: [0, 0.1], y: [0.1, 1]}"}},
    {"useNegativeCoefficients", {"true", "true", "false"}},
    {"enable", {"true", "true", "true", "true", "false"}},
    {"measuredTorqueDeadZone", {"0.05", "2", "6", "12"}},
    {"measuredTorqueDeadZone", {NULL}}, /* twice as likely to be picked */
    {"measuredTorqueDeadZoneMode", {"gate", "subtract"}},
    {"actuatorFeedForwardGain", {"1", "0", "-2"}},
    {"massCorrection", {"0", "0.5", "-0.5"}},
    {"springTorqueLimit", {"2", "10", ".inf"}},
    {"damperTorqueLimit", {"10", "40", ".inf"}},
    {"torqueLimiter", {"{enable: false}", "{enable: true, min: -5, max: 5}"}},
    {"velocityIntegrator",
     {"{outputMin: -0.25, outputMax: 0.25}", "{outputMin: -0.4, outputMax: 0.05}",
      "{outputMin: -0.05, outputMax: 0.4}",
      "{outputMin: -0.25, outputMax: 0.25, inputMin: -0.5, inputMax: 0.5}",
      "{outputMin: -0.4, outputMax: 0.4, inputMin: -5, inputMax: 2}",
      "{outputMin: -0.1, outputMax: 0.1, inputMin: -0.2, inputMax: 1}"}},
    {"positionIntegrator", {NULL}}, /* drawn from a range */
    LOWPASS("massLookupLowPass"),
    LOWPASS("massLowPass"),
    LOWPASS("dampingLookupLowPass"),
    LOWPASS("stiffnessLookupLowPass"),
    LOWPASS("accelerationLowPass"),
    {"anc", {"{enable: false}", "{enable: true}", "{enable: true, averageMaxSamples: 60}"}},
};

static struct {
    struct random random;
    int seed, tick;
    const char *values[COUNT_OF(choices)];
    struct range travel;
    bool left_alone;
    double push, feed_forward, jog;
    int ticks_since_input; /* was changed */
    struct admittance_outputs last;
    double last_jog; /* as far as it was let through */
    bool last_limited_acceleration, last_eased_jog;
} run;
static long retunes, waits;

#define AT_MOST(value, bound)                                                                      \
    REQUIRE((value) <= (bound), "seed %d, tick %d: %s is %.9g, above %.9g", run.seed, run.tick,    \
            #value, (double)(value), (double)(bound))

static bool chance(double probability)
{
    return random_chance(&run.random, probability);
}

static void draw_travel(void)
{
    /* An axis that is left alone must stay clear of any push-back, which is meant to move it. */
    double nearest = run.left_alone ? 0.05 : -0.02, here = run.last.setpoint.position;
    do
        run.travel = (struct range){here - random_between(&run.random, nearest, 0.2),
                                    here + random_between(&run.random, nearest, 0.2)};
    while (run.travel.max - run.travel.min < 0.1);
}

static void draw(int which)
{
    if (strcmp(choices[which].key, "positionIntegrator") == 0) {
        draw_travel();
        return;
    }
    which -= !choices[which].values[0];
    int count = 0;
    while (choices[which].values[count])
        count++;
    run.values[which] = choices[which].values[random_below(&run.random, count)];
}

static void write_tuning(struct buffer *yaml)
{
    buffer_printf(yaml,
                  "version: 1\nperiod: 1ms\nmodbus: {}\naxes:\n- name: x\n  retuneTime: %dms\n"
                  "  admittance:\n    positionIntegrator: {outputMin: %.17g, outputMax: %.17g}\n",
                  GLIDE_TICKS, run.travel.min, run.travel.max);
    for (int i = 0; i < COUNT_OF(choices); i++)
        if (run.values[i])
            buffer_printf(yaml, "    %s: %s\n", choices[i].key, run.values[i]);
}

static double driving_force(const struct admittance_outputs *outputs)
{
    return outputs->acceleration_torque + outputs->output_torque;
}

static void check_forces(const struct admittance_outputs *now, double moved)
{
    const struct admittance_outputs *last = &run.last;
    double most = fabs(run.push) + 2 * fabs(run.feed_forward);
    AT_MOST(fabs(driving_force(now)), most + 1e-9);
    if (fabs(run.push) <= QUIET_FORCE)
        AT_MOST(fabs(driving_force(now)), 2 * fabs(run.feed_forward) + 1e-9);
    if (run.ticks_since_input > 0)
        AT_MOST(fabs(driving_force(now) - driving_force(last)), 3 * most / GLIDE_TICKS + 1e-9);

    /* A disabled model's spring and damper read 0. */
    if (!now->enabled || !last->enabled || !rig.axis->running || run.ticks_since_input == 0)
        return;
    double stretch = fabs(now->setpoint.position - now->spring_reference);
    double stretched = fabs(moved) + fabs(now->spring_reference - last->spring_reference);
    double size = MOST_STIFFNESS * stretch + 2 * MOST_PUSH_BACK;
    AT_MOST(fabs(now->spring_force - last->spring_force),
            (MOST_STIFFNESS + 2 * PUSH_BACK_SLOPE) * stretched + 8 * size / GLIDE_TICKS);
    AT_MOST(fabs(now->mass - last->mass), 2 * 40.0 / GLIDE_TICKS + 200 * fabs(moved));
}

static void check_motion(const struct admittance_outputs *now, double moved)
{
    const struct admittance_model *model = &axis_at(&rig.config->engine, 0)->plan.admittance;
    const struct pva *last = &run.last.setpoint;
    double speed = moved / DT, slack = 1e-9;

    /* Above a lowered limit the speed may only fall, and outside the travel it only moves in. */
    AT_MOST(speed, greater(model->gains.velocity.max, last->velocity) + slack);
    AT_MOST(-speed, -lesser(model->gains.velocity.min, last->velocity) + slack);
    AT_MOST(now->setpoint.position, greater(model->position.max, last->position));
    AT_MOST(-now->setpoint.position, -lesser(model->position.min, last->position));

    /* A tick's mean speed lies within one tick's acceleration of the velocity on either side. */
    double change = now->setpoint.velocity - last->velocity;
    AT_MOST(change, model->acceleration.max * DT + slack);
    AT_MOST(-change, -model->acceleration.min * DT + slack);
    AT_MOST(speed - last->velocity, model->acceleration.max * DT + slack);
    AT_MOST(last->velocity - speed, -model->acceleration.min * DT + slack);

    /* With no acceleration limit, only a force, a glide, a taper or an end changes the speed. */
    bool at_end = now->setpoint.position >= model->position.max ||
                  now->setpoint.position <= model->position.min;
    bool gives_up_jog =
        run.last_jog * (run.last_jog - run.jog) > 0 && run.last_limited_acceleration;
    /* A jog that changes late in its easing has few ticks left to get there. */
    bool follows_input = run.ticks_since_input < (run.last_eased_jog ? 100 : 1);
    if (at_end || gives_up_jog || follows_input || isfinite(model->acceleration.max))
        return;
    double force = fabs(driving_force(now)) + fabs(now->spring_force) + fabs(now->damper_force) +
                   fabs(run.last.output_torque);
    double stop_step = MOST_SPEED * DT / 0.1;
    AT_MOST(fabs(change),
            2 * force / now->mass * DT + stop_step + MOST_SPEED * TAPER_SLOPE * MOST_SPEED * DT);
}

static void change_an_input(void)
{
    run.ticks_since_input = 0;
    if (chance(0.6)) {
        run.push = chance(0.3) ? QUIET_FORCE : random_between(&run.random, -30, 30);
        rig_write(FORCE, run.push);
    } else if (chance(0.5)) {
        run.jog = chance(0.3) ? 0 : random_between(&run.random, -0.3, 0.3);
        rig_write(JOG, run.jog);
    } else if (chance(0.5)) {
        rig_write(SPRING, chance(0.6));
    } else {
        run.feed_forward = chance(0.5) ? 0 : random_between(&run.random, -3, 3);
        rig_write("x/admittance/actuatorFeedForwardTorque", run.feed_forward);
    }
}

static void checked_tick(void)
{
    if (!run.left_alone && chance(0.004))
        change_an_input();
    rig_tick();
    double moved = rig.setpoint->position - run.last.setpoint.position;
    if (run.left_alone)
        AT_MOST(fabs(moved), 0);
    check_forces(rig.model, moved);
    check_motion(rig.model, moved);
    run.last = *rig.model;
    run.last_jog = engine_axis(rig.engine, 0)->admittance.motion.jog;
    run.last_eased_jog = engine_axis(rig.engine, 0)->admittance.jog_ease_ticks_left;
    run.last_limited_acceleration =
        isfinite(axis_at(&rig.config->engine, 0)->plan.admittance.acceleration.max);
    run.tick++;
    run.ticks_since_input++;
}

static void run_case(int seed)
{
    run = (__typeof__(run)){.random = random_seeded(seed), .seed = seed, .push = QUIET_FORCE};
    run.left_alone = chance(0.1);
    for (int i = 0; i < COUNT_OF(choices); i++)
        draw(i);
    struct buffer yaml = {0};
    write_tuning(&yaml);
    rig_start(AS_DAEMON, yaml.data);
    rig_write(REFERENCE, 0);
    rig_write(FORCE, run.push);
    rig_write(SPRING, run.left_alone);
    rig_write("x/run", 1);
    rig_tick();
    run.last = *rig.model;

    while (run.tick < TICKS_PER_CASE) {
        for (int ticks = chance(0.1) ? 0 : random_below(&run.random, 500); ticks > 0; ticks--)
            checked_tick();
        for (int changes = chance(0.2) ? 20 : 3; changes > 0; changes--)
            draw(random_below(&run.random, COUNT_OF(choices)));
        if (chance(0.3))
            draw_travel();
        buffer_clear(&yaml);
        write_tuning(&yaml);
        waits += retune_after_braking(yaml.data, checked_tick) > 0;
        retunes++;
    }
    assert_exactly(rig.axis->state, STATE_RUNNING);
    buffer_free(&yaml);
}

START_TEST(no_retune_invents_a_force_or_breaks_a_limit)
{
    const char *asked = getenv("TEST_RETUNE_CASES");
    int cases = (int)greater(asked ? strtod(asked, NULL) : 0, DEFAULT_CASES);
    for (int seed = 0; seed < cases; seed++)
        run_case(seed);
    printf("%ld retunes in %d cases; %ld waited for the axis to brake\n", retunes, cases, waits);
    ck_assert_int_gt(waits, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, no_retune_invents_a_force_or_breaks_a_limit);
}
