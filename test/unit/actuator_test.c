#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "model/actuator/batch.h"
#include "support/random.h"
#include "support/suite.h"

const char suite_name[] = "actuator";

static const struct actuator_params defaults = {
    .natural_frequency = 1,
    .damping_ratio = 0.3,
    .max_deflection = 0.3490658503988659,
    .min_deflection = -0.3490658503988659,
    .rate_limit = 8.7266462599716466,
    .substeps = 100,
};

static void advance(const struct actuator_coefficients *coefficients, double demand,
                    struct actuator_motion *motion)
{
    actuator_advance(&(struct actuator_job){coefficients, demand, motion});
}

START_TEST(published_ranges_match_to_every_digit)
{
    static const char *const published[] = {"-0.008721 0.02343", "0 0.3491", "-0.1891 0.2788",
                                            "-0.03292 0.07704"};
    static const double stairs[] = {-2, -1, -0.5, 0, 0.5, 1, 2, 3};
    struct actuator_coefficients coefficients = actuator_prepare(&defaults, 0.1);
    struct actuator_motion motion = {0};
    double low = 0, high = 0;
    for (int k = 0; k < 60; k++) {
        double demands[] = {k == 5, k * 0.1, sin(2 * k * 0.1), stairs[k % COUNT_OF(stairs)]};
        low = lesser(low, motion.position);
        high = greater(high, motion.position);
        advance(&coefficients, demands[_i], &motion);
    }
    char range[64];
    snprintf(range, sizeof range, "%.4g %.4g", low, high);
    ck_assert_str_eq(range, published[_i]);
}
END_TEST

/* Opens one of the CSV files at its first row of numbers. */
static FILE *open_vector(const char *name, const char *kind)
{
    char text[256];
    snprintf(text, sizeof text, "test/vectors/%s.%s.csv", name, kind);
    FILE *file = fopen(text, "r");
    ck_assert_msg(file && fgets(text, sizeof text, file), "cannot read %s of %s", kind, name);
    return file;
}

START_TEST(vectors_match)
{
    static const struct {
        const char *name;
        double period;
        struct actuator_params params;
    } vectors[] = {
        {"hits-limits", 0.01, {25, 0.15, 0.3, -0.2, 40, .substeps = 100}},
        {"rate-limited", 0.001, {150, 0.7, 0.5, -0.5, 3, .substeps = 100}},
    };
    FILE *input = open_vector(vectors[_i].name, "in");
    FILE *expected = open_vector(vectors[_i].name, "expected");
    struct actuator_coefficients coefficients =
        actuator_prepare(&vectors[_i].params, vectors[_i].period);
    struct actuator_motion motion = {0};
    char row[256], *comma;
    int rows = 0;
    for (; fgets(row, sizeof row, expected); rows++) {
        ck_assert_double_eq_tol(motion.position, strtod(row, &comma), 1e-12);
        ck_assert_double_eq_tol(motion.velocity, strtod(comma + 1, NULL), 1e-12);
        ck_assert(fgets(row, sizeof row, input));
        advance(&coefficients, strtod(row, NULL), &motion);
    }
    ck_assert_int_ge(rows, 100);
    fclose(input);
    fclose(expected);
}
END_TEST

/* Whether a small disturbance grows over 20000 substeps, far from the position and rate limits. */
static bool diverges(struct actuator_params params, int substeps, bool saturated)
{
    params.substeps = substeps;
    struct actuator_coefficients coefficients = actuator_prepare(&params, 1);
    coefficients.min = -1e30;
    coefficients.max = coefficients.rate_limit = 1e30;
    coefficients.error_limit = saturated ? 1e-30 : 1e30;
    coefficients.substeps = 20000;
    struct actuator_motion motion = {0, 1};
    advance(&coefficients, 0, &motion);
    return fabs(motion.position) + fabs(motion.velocity) > 1e6;
}

START_TEST(instability_begins_just_below_the_substeps_needed)
{
    static const double ratios[] = {1e-6, 0.05, 0.15, 0.3, 0.45, 0.5, 0.7, 0.999, 1, 1.2, 5};
    struct actuator_params params = defaults;
    params.damping_ratio = ratios[_i];
    params.natural_frequency = 101.3;
    int needed = (int)actuator_substeps_needed(&params, 1);
    ck_assert(!diverges(params, needed, false) && !diverges(params, needed, true));
    ck_assert(diverges(params, needed - 1, false) || diverges(params, needed - 1, true));
}
END_TEST

START_TEST(substeps_needed_spans_the_extremes)
{
    struct actuator_params params = defaults;
    ck_assert_double_eq(actuator_substeps_needed(&params, 1e-6), 1);
    params.natural_frequency = params.damping_ratio = 1e9;
    ck_assert_double_gt(actuator_substeps_needed(&params, 1), 1e17);
}
END_TEST

START_TEST(a_decaying_state_ends_at_zero)
{
    struct actuator_coefficients coefficients = actuator_prepare(&defaults, 10);
    struct actuator_motion motion = {0.1, 0};
    for (int k = 0; k < 100; k++)
        advance(&coefficients, 5e-324, &motion);
    ck_assert_mem_eq(&motion, &(struct actuator_motion){0}, sizeof motion);
}
END_TEST

static struct actuator_coefficients random_coefficients(struct random *random, int substeps)
{
    static const double special_limits[] = {0.0, -0.0, 1e-200};
    struct actuator_params params = {
        .natural_frequency = random_magnitude(random, 1e-2, 1e4),
        .damping_ratio = random_magnitude(random, 1e-2, 10),
        .substeps = substeps,
    };
    double travel = random_magnitude(random, 1e-3, 1e3);
    double limit = random_chance(random, 0.3) ? special_limits[random_below(random, 3)]
                                              : random_between(random, -travel, travel);
    bool upper = random_chance(random, 0.5);
    params.min_deflection = upper ? limit - travel : limit;
    params.max_deflection = upper ? limit : limit + travel;
    params.rate_limit = travel * params.natural_frequency * random_magnitude(random, 1e-2, 10);
    double sample_time = substeps * random_magnitude(random, 1e-3, 3) / params.natural_frequency;
    while (actuator_substeps_needed(&params, sample_time) > substeps)
        sample_time *= 0.8;
    return actuator_prepare(&params, sample_time);
}

/* Often a bound or a zero of either sign, and otherwise anywhere between the bounds. */
static double random_within(struct random *random, double low, double high)
{
    double choices[] = {low, high, 0.0, -0.0, random_between(random, low, high)};
    return clamp(choices[random_below(random, COUNT_OF(choices))], low, high);
}

enum {
    AT_MIN = 1,
    AT_MAX = 2,
    AT_MIN_RATE = 4,
    AT_MAX_RATE = 8,
    AT_EVERY_LIMIT = 15
};

/* Checks that the motion is inside its limits, and returns those that it touches. */
static int limits_touched(const struct actuator_job *job)
{
    const struct actuator_coefficients *c = job->coefficients;
    double x = job->motion->position, v = job->motion->velocity;
    if (!(x >= c->min && x <= c->max && fabs(v) <= c->rate_limit))
        ck_abort_msg("position %g or velocity %g is outside its limits", x, v);
    return (x == c->min) * AT_MIN | (x == c->max) * AT_MAX | (v == -c->rate_limit) * AT_MIN_RATE |
           (v == c->rate_limit) * AT_MAX_RATE;
}

/* Advances the jobs every way there is, and leaves the scalar result. */
static void advance_every_way(const struct actuator_job *jobs, struct actuator_motion *motions,
                              int count)
{
    struct actuator_motion before[ACTUATOR_MAX_JOBS], expected[ACTUATOR_MAX_JOBS];
    size_t size = count * sizeof *motions;
    memcpy(before, motions, size);
    for (int i = 0; i < count; i++)
        actuator_advance(&jobs[i]);
    memcpy(expected, motions, size);

    for (int variant = 0; variant <= VECTOR_VARIANT_COUNT; variant++) {
        memcpy(motions, before, size);
        if (variant == VECTOR_VARIANT_COUNT)
            actuator_advance_batch(jobs, count);
        else if (vector_variant_supported(variant))
            actuator_advance_variant(variant, jobs, count);
        else
            continue;
        if (memcmp((void *)motions, (void *)expected, size) != 0)
            ck_abort_msg("variant %d differs with %d jobs", variant, count);
    }
}

START_TEST(every_variant_gives_the_scalar_bits_inside_the_limits)
{
    int count = _i, touched = 0;
    struct random random = random_seeded(count);
    struct actuator_coefficients coefficients[ACTUATOR_MAX_JOBS];
    struct actuator_motion motions[ACTUATOR_MAX_JOBS];
    struct actuator_job jobs[ACTUATOR_MAX_JOBS];
    for (int round = 0; round < 4 + 400 / count; round++) {
        for (int i = 0; i < count; i++) {
            struct actuator_coefficients *c = &coefficients[i];
            *c = random_coefficients(&random, round % 2 ? 1 + random_below(&random, 40) : 7);
            motions[i].position = random_within(&random, c->min, c->max);
            motions[i].velocity = random_within(&random, -c->rate_limit, c->rate_limit);
            jobs[i] = (struct actuator_job){c, 0, &motions[i]};
        }
        for (int sample = 0; sample < 30; sample++) {
            for (int i = 0; i < count; i++) {
                double reach = random_chance(&random, 0.5) ? 0 : 1e9;
                if (random_chance(&random, 0.2))
                    jobs[i].demand = random_within(&random, coefficients[i].min - reach,
                                                   coefficients[i].max + reach);
            }
            advance_every_way(jobs, motions, count);
            for (int i = 0; i < count; i++)
                touched |= limits_touched(&jobs[i]);
        }
    }
    ck_assert_int_eq(touched, AT_EVERY_LIMIT);
}
END_TEST

/* Beside neighbours that keep theirs, and against limits that are merely out of reach. */
START_TEST(an_infinite_limit_is_one_that_is_never_reached)
{
    int count = _i;
    struct random random = random_seeded(count);
    struct actuator_coefficients absent[ACTUATOR_MAX_JOBS], far[ACTUATOR_MAX_JOBS];
    struct actuator_motion motions[ACTUATOR_MAX_JOBS] = {0}, expected[ACTUATOR_MAX_JOBS] = {0};
    struct actuator_job jobs[ACTUATOR_MAX_JOBS];
    for (int i = 0; i < count; i++) {
        int lacks = 7 - (i + count) % 8;
        for (int infinite = 0; infinite < 2; infinite++) {
            double none = infinite ? (double)INFINITY : 1e9;
            struct actuator_params params = {150,
                                             0.4,
                                             lacks & 1 ? none : 0.5,
                                             lacks & 2 ? -none : -0.5,
                                             lacks & 4 ? none : 30,
                                             .substeps = 5 + 4 * (i % 3)};
            (infinite ? absent : far)[i] = actuator_prepare(&params, 0.002);
        }
    }
    for (int sample = 0; sample < 200; sample++) {
        for (int i = 0; i < count; i++) {
            jobs[i] =
                (struct actuator_job){&absent[i], random_between(&random, -9, 9), &motions[i]};
            advance(&far[i], jobs[i].demand, &expected[i]);
        }
        advance_every_way(jobs, motions, count);
        ck_assert_mem_eq(motions, expected, sizeof motions);
    }
}
END_TEST

/* A share of the way from one bound to the other: often tiny, now and then none or just outside. */
static double near_a_bound(struct random *random, double low, double high)
{
    double share = random_chance(random, 0.5) ? random_magnitude(random, 1e-5, 1)
                                              : random_between(random, -0.01, 0.5);
    double gap = random_chance(random, 0.1) ? 0 : share * (high - low);
    return random_chance(random, 0.5) ? low + gap : high - gap;
}

/* Short samples and a job alone, so that nothing else keeps it off the mirrored kernel. */
START_TEST(a_limit_that_is_just_within_reach_is_not_left_out)
{
    struct random random = random_seeded(0);
    for (int round = 0; round < 100000; round++) {
        struct actuator_coefficients c =
            random_coefficients(&random, 8 + random_below(&random, 20));
        c.substep = random_magnitude(&random, 1e-2, 3) / (c.damping * c.substeps);
        c.shortcut = SHORTCUT_NONE;
        if (random_chance(&random, 0.5))
            c.rate_limit *= random_between(&random, 0.3, 1);
        struct actuator_motion motion = {
            near_a_bound(&random, c.min, c.max),
            random_chance(&random, 0.2) ? 0 : near_a_bound(&random, -c.rate_limit, c.rate_limit)};
        struct actuator_job job = {&c, random_within(&random, c.min, c.max), &motion};
        advance_every_way(&job, &motion, 1);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, published_ranges_match_to_every_digit, 0, 4);
    tcase_add_loop_test(tests, vectors_match, 0, 2);
    tcase_add_loop_test(tests, instability_begins_just_below_the_substeps_needed, 0, 11);
    tcase_add_test(tests, substeps_needed_spans_the_extremes);
    tcase_add_test(tests, a_decaying_state_ends_at_zero);
    tcase_add_loop_test(tests, an_infinite_limit_is_one_that_is_never_reached, 1, 18);
    tcase_add_test(tests, a_limit_that_is_just_within_reach_is_not_left_out);
    tcase_add_loop_test(tests, every_variant_gives_the_scalar_bits_inside_the_limits, 1,
                        ACTUATOR_MAX_JOBS + 1);
}
