#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/macros.h"
#include "model/canceller/canceller.h"
#include "model/numeric.h"
#include "support/random.h"
#include "support/suite.h"

const char suite_name[] = "canceller";

#define DEAD_ZONE 0.1

/* A canceller, and a sensor that feels a sine with two harmonics, a steady load and noise. */
struct rig {
    struct random random;
    struct canceller_params params;
    struct canceller_state state;
    double period, amplitudes[3], phases[3];
    int orders[3];
    double scale; /* the root of the sum of the squared amplitudes, in newtons */
    double load, noise;
    double turns;
    double disturbance, estimate; /* of the last tick */
};

static double random_extreme(struct random *random, double low, double high)
{
    if (random_chance(random, 0.3))
        return random_chance(random, 0.5) ? low : high;
    return random_magnitude(random, low, high);
}

static void choose_disturbance(struct rig *rig)
{
    struct random *random = &rig->random;
    double longest = lesser(rig->params.fast_samples, rig->params.slow_samples / 4.0);
    rig->period = random_extreme(random, 20, longest);
    if (random_chance(random, 0.2))
        rig->period = greater(floor(rig->period), 20);
    bool odd = random_chance(random, 0.25);
    double squares = 0;
    for (int i = 0; i < 3; i++) {
        rig->orders[i] = odd ? 2 * i + 1 : i + 1;
        rig->amplitudes[i] = random_extreme(random, 0.03, 1);
        rig->phases[i] = random_between(random, 0, 2 * M_PI);
        squares += rig->amplitudes[i] * rig->amplitudes[i];
    }
    for (int i = 0; i < 3; i++)
        rig->amplitudes[i] /= sqrt(squares);
}

static void rig_start(struct rig *rig, int seed)
{
    *rig = (struct rig){.random = random_seeded(seed), .scale = 2};
    rig->params = (struct canceller_params){true, 250, 1000};
    if (seed % 4) {
        rig->params.fast_samples = (int)random_extreme(&rig->random, 20, 2000);
        rig->params.slow_samples = (int)random_extreme(&rig->random, 100, 2000);
    }
    choose_disturbance(rig);
}

/* Returns what the canceller leaves of the disturbance, and adds of its own. */
static double rig_tick(struct rig *rig, double push)
{
    rig->turns += 1 / rig->period;
    rig->disturbance = 0;
    for (int i = 0; i < 3; i++)
        rig->disturbance += rig->scale * rig->amplitudes[i] *
                            sin(2 * M_PI * rig->orders[i] * rig->turns + rig->phases[i]);
    double noise = rig->noise * sqrt(3) * random_between(&rig->random, -1, 1);
    rig->estimate =
        canceller_step(&rig->state, &rig->params, rig->disturbance + rig->load + noise + push);
    return rig->disturbance - rig->estimate;
}

/* Returns the most that was left in any tick. */
static double rig_run(struct rig *rig, double ticks)
{
    double worst = 0;
    for (int i = 0; i < ticks; i++)
        worst = greater(worst, fabs(rig_tick(rig, 0)));
    return worst;
}

static void rig_learn(struct rig *rig)
{
    rig_run(rig, 5 * rig->params.slow_samples);
}

/* In decibels, over the next slow window. */
static double rig_attenuation(struct rig *rig)
{
    double before = 0, after = 1e-300;
    for (int i = 0; i < rig->params.slow_samples; i++) {
        double left = rig_tick(rig, 0);
        before += rig->disturbance * rig->disturbance;
        after += left * left;
    }
    return 10 * log10(before / after);
}

static double gain_when_clean(struct rig *rig)
{
    rig->scale = random_magnitude(&rig->random, 1e-3, 1e3);
    rig_learn(rig);
    return -rig_attenuation(rig);
}

static double gain_with_load_and_noise(struct rig *rig)
{
    rig->load = random_between(&rig->random, -50, 50);
    rig->noise = 0.05;
    rig_learn(rig);
    return -rig_attenuation(rig);
}

static double gain_after_a_change(struct rig *rig)
{
    rig->noise = 0.01;
    rig_learn(rig);
    choose_disturbance(rig);
    rig_run(rig, 10 * rig->params.slow_samples);
    return -rig_attenuation(rig);
}

/* The period lengthens by 0.01% in each cycle. */
static double gain_while_drifting(struct rig *rig)
{
    double before = 0, after = 0;
    rig->noise = random_chance(&rig->random, 0.5) ? 0.002 : 0.01;
    rig_learn(rig);
    for (int i = 0; i < 100 * rig->period; i++) {
        rig->period += 1e-4;
        double left = rig_tick(rig, 0);
        before += rig->disturbance * rig->disturbance;
        after += left * left;
    }
    return 10 * log10(after / before);
}

static double gain_after_a_spike(struct rig *rig)
{
    rig_run(rig, random_between(&rig->random, 0, 5 * rig->params.slow_samples));
    rig_tick(rig, 1e18);
    ck_assert_double_lt(rig_run(rig, 5 * rig->params.slow_samples), 4 * rig->scale);
    return -rig_attenuation(rig);
}

/* The terminal velocity is in proportion to the mean force. */
static double share_taken_from_a_steady_push(struct rig *rig)
{
    rig->noise = 0.01;
    rig_learn(rig);
    rig->load = 5;
    double sum = 0, ticks = round(20 * rig->period);
    for (int i = 0; i < ticks; i++) {
        rig_tick(rig, 0);
        sum += rig->estimate;
    }
    return fabs(sum / ticks / rig->load);
}

static void push_once(struct rig *rig)
{
    enum {
        PULSE,
        RISING_RAMP,
        TRIANGLE,
        HALF_SINE,
        TAPS,
        SHAPES
    };
    struct random *random = &rig->random;
    int shape = random_below(random, SHAPES), ticks = (int)random_magnitude(random, 1, 3000);
    double peak = random_extreme(random, 5, 50) * (random_chance(random, 0.5) ? 1 : -1);
    for (int tap = 0; shape == TAPS && tap < 4; tap++) {
        for (int i = 0; i <= ticks / 30; i++)
            rig_tick(rig, peak);
        rig_run(rig, random_between(random, 20, 400));
    }
    for (int i = 0; i < (shape == TAPS ? 1 + ticks / 30 : ticks); i++) {
        double along = (i + 0.5) / ticks;
        double shapes[] = {1, along, 1 - fabs(2 * along - 1), sin(M_PI * along), 1};
        rig_tick(rig, peak * shapes[shape]);
    }
}

static double ghost_without_a_disturbance(struct rig *rig)
{
    rig->scale = 0;
    rig->noise = random_chance(&rig->random, 0.5) ? 0 : 0.02;
    rig_run(rig, random_between(&rig->random, 0, 2000));
    push_once(rig);
    return rig_run(rig, 5000);
}

/* Returns the most that was left of the disturbance before the push. */
static double learn_and_push(struct rig *rig)
{
    rig->noise = random_chance(&rig->random, 0.5) ? 0 : 0.005;
    rig_learn(rig);
    double left = rig_run(rig, random_between(&rig->random, 1, 2) * rig->period);
    push_once(rig);
    return left;
}

/* A tick with no estimate passes the disturbance, but adds nothing. */
static double ghost_with_a_disturbance(struct rig *rig)
{
    double before = learn_and_push(rig), worst = 0;
    for (int i = 0; i < 3000; i++) {
        double left = rig_tick(rig, 0);
        worst = greater(worst, rig->estimate == 0 ? 0 : fabs(left) - before);
    }
    return worst;
}

static double periods_uncancelled_after_a_push(struct rig *rig)
{
    learn_and_push(rig);
    int ticks = 0;
    for (int i = 0; i < 3000; i++)
        ticks += fabs(rig_tick(rig, 0)) > DEAD_ZONE && rig->estimate == 0;
    return ticks / rig->period;
}

static double periods_to_fall_silent(struct rig *rig)
{
    rig->load = 10;
    rig->noise = 0.02;
    rig_learn(rig);
    rig_run(rig, random_between(&rig->random, 0, 1000));
    rig->scale = 0;
    int last_heard = 0;
    for (int i = 1; i < 5000; i++)
        last_heard = rig_tick(rig, 0) != 0 ? i : last_heard;
    return last_heard / rig->period;
}

/* The last cycle after a change in which the canceller clearly made the force worse. */
static double periods_of_harm_after_a_change(struct rig *rig)
{
    rig->noise = 0.01;
    rig_learn(rig);
    double old_period = rig->period, last_harm = 0;
    if (random_chance(&rig->random, 0.5))
        rig->turns += random_between(&rig->random, 0, 1);
    else
        rig->period = greater(old_period * random_between(&rig->random, 0.8, 1.25), 20);
    for (int cycle = 1; cycle <= 30; cycle++) {
        double before = 0, after = 0;
        for (int i = 0; i < old_period; i++) {
            double left = rig_tick(rig, 0);
            before += rig->disturbance * rig->disturbance;
            after += left * left;
        }
        last_harm = after > 2 * before ? cycle : last_harm;
    }
    return last_harm;
}

static const struct {
    const char *what;
    double (*measure)(struct rig *rig);
    double bound;
} properties[] = {
    {"dB, clean", gain_when_clean, -20},
    {"dB, with load and noise", gain_with_load_and_noise, -20},
    {"dB, after a change", gain_after_a_change, -20},
    {"dB, drifting", gain_while_drifting, -20},
    {"dB, after a spike", gain_after_a_spike, -20},
    {"share of a steady push", share_taken_from_a_steady_push, 0.01},
    {"N of ghost, no disturbance", ghost_without_a_disturbance, 0},
    {"N of ghost, with a disturbance", ghost_with_a_disturbance, DEAD_ZONE},
    {"periods uncancelled after a push", periods_uncancelled_after_a_push, 2},
    {"periods to fall silent", periods_to_fall_silent, 1.5},
    {"periods of harm after a change", periods_of_harm_after_a_change, 6},
};

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* CANCELLER_CASES sets the number of cases, and prints the figures of docs/noise-canceller.md. */
START_TEST(property_holds)
{
    const char *asked = getenv("CANCELLER_CASES");
    int cases = asked ? (int)greater(strtod(asked, NULL), 1) : 150;
    double *results = calloc(cases, sizeof *results);
    ck_assert_ptr_nonnull(results);
    for (int seed = 0; seed < cases; seed++) {
        struct rig rig;
        rig_start(&rig, seed);
        results[seed] = properties[_i].measure(&rig);
        ck_assert_msg(results[seed] <= properties[_i].bound,
                      "%s: %g with seed %d, period %g, windows %d and %d", properties[_i].what,
                      results[seed], seed, rig.period, rig.params.fast_samples,
                      rig.params.slow_samples);
    }
    qsort(results, cases, sizeof *results, compare_doubles);
    if (asked)
        printf("%s: median %.3g, worst %.3g\n", properties[_i].what, results[cases / 2],
               results[cases - 1]);
    free(results);
}
END_TEST

START_TEST(the_fast_window_bounds_the_period)
{
    static const struct {
        double period;
        int fast_samples;
        bool cancelled;
    } cases[] = {{2000, 2000, true}, {1234.5, 2000, true}, {300, 250, false}, {20, 1, false}};
    struct rig rig;
    rig_start(&rig, 0);
    rig.params.fast_samples = cases[_i].fast_samples;
    rig.period = cases[_i].period;
    rig.amplitudes[0] = 1;
    rig.amplitudes[1] = rig.amplitudes[2] = 0;
    rig_run(&rig, 20 * rig.period);
    if (cases[_i].cancelled)
        ck_assert_double_gt(rig_attenuation(&rig), 20);
    else
        ck_assert_double_eq_tol(rig_attenuation(&rig), 0, 1e-9);
}
END_TEST

START_TEST(a_restart_is_a_fresh_state)
{
    static const struct canceller_state fresh;
    struct rig rig;
    rig_start(&rig, 0);
    rig_learn(&rig);
    ck_assert_double_ne(rig.estimate, 0);
    canceller_restart(&rig.state);
    ck_assert_mem_eq(&rig.state, &fresh, sizeof fresh);
}
END_TEST

/* An underflow is how a denormal comes about. */
START_TEST(wild_input_gives_a_bounded_estimate_and_no_denormal)
{
    struct rig rig;
    rig_start(&rig, _i);
    struct random *random = &rig.random;
    feclearexcept(FE_ALL_EXCEPT);
    for (int stretch = 0; stretch < 12; stretch++) {
        double earlier_scale = rig.scale;
        choose_disturbance(&rig);
        rig.scale = random_chance(random, 0.3) ? 0 : random_magnitude(random, 1e-40, 1e17);
        rig.noise = random_chance(random, 0.7) ? 0 : random_magnitude(random, 1e-40, 1e17);
        rig.load = random_chance(random, 0.5) ? 0 : random_magnitude(random, 1e-40, 1e17);
        double load_rounding = 1e-14 * rig.load;
        double bound = 4 * (rig.scale + rig.noise) + load_rounding;
        for (int i = 0; i < 8 * rig.params.slow_samples; i++) {
            rig_tick(&rig, 0);
            bool settled = i > 7 * rig.params.slow_samples;
            if (!(fabs(rig.estimate) <= (settled ? bound : 1e18)))
                ck_abort_msg("estimate %g after a disturbance of %g and one of %g", rig.estimate,
                             earlier_scale, rig.scale);
        }
    }
    rig.scale = rig.noise = 0;
    rig_run(&rig, 50000);
    ck_assert_int_eq(fetestexcept(FE_UNDERFLOW | FE_OVERFLOW | FE_INVALID | FE_DIVBYZERO), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, property_holds, 0, COUNT_OF(properties));
    tcase_add_loop_test(tests, the_fast_window_bounds_the_period, 0, 4);
    tcase_add_test(tests, a_restart_is_a_fresh_state);
    tcase_add_loop_test(tests, wild_input_gives_a_bounded_estimate_and_no_denormal, 0, 40);
}
