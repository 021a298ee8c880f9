/* The integration step: its accuracy, its two hard cases, and that it never makes energy. */
#include <complex.h>
#include <stdio.h>

#include "support/random.h"
#include "support/rig.h"

const char suite_name[] = "integration";

struct system {
    double mass, damping, stiffness;
};

static void start_system(struct system system, const char *more_keys)
{
    struct buffer keys = {0};
    buffer_printf(&keys, "massLookup: %.17g, dampingLookup: %.17g, stiffnessLookup: %.17g, %s",
                  system.mass, system.damping, system.stiffness, more_keys);
    rig_start_model(keys.data);
    rig_write(SPRING, 1);
    buffer_free(&keys);
}

static double exact_step_response(struct system s, double force, double time)
{
    if (s.stiffness == 0)
        return force / s.damping * (time + s.mass / s.damping * expm1(-time * s.damping / s.mass));
    double complex root = csqrt(s.damping * s.damping - 4 * s.mass * s.stiffness);
    if (root == 0) {
        double phase = time * sqrt(s.stiffness / s.mass);
        return force / s.stiffness * (1 - (1 + phase) * exp(-phase));
    }
    double complex fast = -(s.damping + root) / (2 * s.mass), slow = s.stiffness / (s.mass * fast);
    return force / s.stiffness *
           creal(1 - (fast * cexp(slow * time) - slow * cexp(fast * time)) / (fast - slow));
}

static const struct {
    struct system system;
    double error;
} accuracy_cases[] = {
    {{4, 80, 0}, 1e-13},       {{4, 80, 400}, 6e-6},      {{2, 4, 2000}, 6e-4},
    {{0.02, 80, 100}, 1.5e-4}, {{1e-5, 40, 500}, 2.5e-3},
};

START_TEST(the_error_against_the_exact_solution_is_as_documented)
{
    struct system system = accuracy_cases[_i].system;
    start_system(system, "");
    rig_write(FORCE, 5);
    double worst = 0, peak = 0;
    for (int tick = 1; tick <= 2000; tick++) {
        rig_tick();
        double exact = exact_step_response(system, 5, tick * 1e-3);
        worst = greater(worst, fabs(rig.setpoint->position - exact));
        peak = greater(peak, exact);
    }
    printf("M %g, D %g, K %g: error %.1e\n", system.mass, system.damping, system.stiffness,
           worst / peak);
    ck_assert_double_le(worst / peak, accuracy_cases[_i].error);
}
END_TEST

/* Of a spring whose force stops rising at its limit. */
static double spring_energy(double stiffness, double limit, double deflection)
{
    double linear = lesser(fabs(deflection), limit / stiffness);
    return stiffness * linear * (fabs(deflection) - linear / 2);
}

static double kinetic_energy(double mass)
{
    return mass * rig.setpoint->velocity * rig.setpoint->velocity / 2;
}

static void start_undamped_at_4ms(const char *keys)
{
    struct buffer yaml = {0};
    buffer_printf(&yaml,
                  "{version: 1, period: 4ms, axes: [{name: x, admittance: {massLookup: 0.1, "
                  "dampingLookup: 0, positionCoefficientLookup: 1, %s}}]}",
                  keys);
    rig_start(OFFLINE, yaml.data);
    buffer_free(&yaml);
    rig_write(SPRING, 1);
}

START_TEST(the_kink_at_the_spring_limit_pumps_no_energy_in)
{
    start_undamped_at_4ms("stiffnessLookup: 20000, springTorqueLimit: 10");
    rig_push(12 + 3 * _i, 5);
    rig_write(FORCE, 0);
    double first = kinetic_energy(0.1) + spring_energy(20000, 10, rig.setpoint->position);
    for (int tick = 0; tick < 10000; tick++) {
        rig_tick();
        double energy = kinetic_energy(0.1) + spring_energy(20000, 10, rig.setpoint->position);
        REQUIRE(energy <= first * (1 + 1e-9), "tick %d: %g from %g", tick, energy, first);
    }
}
END_TEST

START_TEST(a_push_back_breakpoint_pumps_no_energy_in)
{
    start_undamped_at_4ms(TRAVEL ", positionLimitLookup: {x: [0, 0.09], y: [1800, 0]}, "
                                 "springTorqueLimit: .inf");
    rig_push(5 + 3 * _i, 1);
    double first = fabs(rig.setpoint->velocity);
    struct range velocity = rig_push(0, 10000).setpoint.velocity;
    ck_assert(velocity.max > 0 && velocity.min < 0);
    ck_assert_double_le(greater(velocity.max, -velocity.min), first * (1 + 1e-9));
}
END_TEST

START_TEST(damping_that_rises_steeply_does_not_chatter)
{
    rig_start_model(_i ? "massLookup: 0.01, dampingLookup: {x: [0.04, 0.05], y: [40, 400]}, "
                         "dampingLookupLowPass: {enable: false}"
                       : "massLookup: 0.01, dampingLookup: 40, positionCoefficientLookup: 2, "
                         "velocityCoefficientLookup: {x: [0.04, 0.05], y: [1, 10]}");
    rig_push(5, 500);
    ck_assert_double_lt(rig_run(100).setpoint.velocity_step, 1e-9);
    assert_near(rig.model->damper_force, 5, 1e-6);
    ck_assert(rig.setpoint->velocity > 0.04 && rig.setpoint->velocity < 0.05);
}
END_TEST

START_TEST(with_constant_coefficients_the_energy_never_exceeds_the_work)
{
    struct random random = random_seeded(_i);
    struct system system = {random_magnitude(&random, 1e-5, 1e3),
                            random_chance(&random, 0.2) ? 0 : random_magnitude(&random, 1e-3, 1e5),
                            random_magnitude(&random, 1e-2, 1e7)};
    double limit = random_chance(&random, 0.5) ? INFINITY : random_magnitude(&random, 0.1, 100);
    char keys[200];
    snprintf(keys, sizeof keys, "springTorqueLimit: %.17g, damperTorqueLimit: %g, %s", limit,
             random_chance(&random, 0.5) ? INFINITY : random_magnitude(&random, 0.1, 100),
             random_chance(&random, 0.3) ? SPEED_LIMIT : "");
    start_system(system, keys);

    double work = 0, turnover = 0, force = 0;
    for (int tick = 0; tick < 3000; tick++) {
        if (random_chance(&random, 0.03))
            force = random_chance(&random, 0.4) ? 0 : random_between(&random, -20, 20);
        double before = rig.setpoint->position;
        rig_push(force, 1);
        work += force * (rig.setpoint->position - before);
        turnover += fabs(force * (rig.setpoint->position - before));
        double energy = kinetic_energy(system.mass) +
                        spring_energy(system.stiffness, limit, rig.setpoint->position);
        REQUIRE(energy <= work + 1e-9 * turnover, "seed %d, tick %d: %.17g above %.17g (%s)", _i,
                tick, energy, work, keys);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_error_against_the_exact_solution_is_as_documented, 0,
                        COUNT_OF(accuracy_cases));
    tcase_add_loop_test(tests, the_kink_at_the_spring_limit_pumps_no_energy_in, 0, 8);
    tcase_add_loop_test(tests, a_push_back_breakpoint_pumps_no_energy_in, 0, 8);
    tcase_add_loop_test(tests, damping_that_rises_steeply_does_not_chatter, 0, 2);
    tcase_add_loop_test(tests, with_constant_coefficients_the_energy_never_exceeds_the_work, 0,
                        300);
}
