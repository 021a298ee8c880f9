/* Samples in which no limit can be reached: the test for that, and what is done with them. */
#include <string.h>

#include "model/actuator/batch.h"
#include "support/random.h"
#include "support/suite.h"

const char suite_name[] = "actuator_shortcut";

/* From slow to barely stable, with a travel that may lie far from 0. */
static struct actuator_coefficients random_actuator(struct random *random)
{
    double travel = random_magnitude(random, 1e-3, 1e3);
    double middle = travel * random_between(random, -1, 1) * random_magnitude(random, 1e-2, 1e4);
    struct actuator_params params = {
        .natural_frequency = random_magnitude(random, 1e-2, 1e4),
        .damping_ratio = random_magnitude(random, 1e-2, 10),
        .min_deflection = middle - travel / 2,
        .max_deflection = middle + travel / 2,
        .substeps = (int)random_magnitude(random, 1, 200),
    };
    params.rate_limit = travel * params.natural_frequency * random_magnitude(random, 1e-2, 10);
    double time = params.substeps * random_magnitude(random, 1e-5, 3) / params.natural_frequency;
    while (actuator_substeps_needed(&params, time) > params.substeps)
        time *= 0.97;
    return actuator_prepare(&params, time);
}

/* The plain substeps with no limit, and how near each stage comes to one: 1 is at it. */
struct watch {
    const struct actuator_coefficients *c;
    double demand, nearest;
};

static struct actuator_motion watched_slope(struct watch *watch, double x, double v)
{
    const struct actuator_coefficients *c = watch->c;
    double error = watch->demand - x;
    double of_travel =
        x >= c->max || x <= c->min ? 1 : -error / ((error < 0 ? c->max : c->min) - watch->demand);
    watch->nearest = greater(greater(watch->nearest, of_travel),
                             greater(fabs(error) / c->error_limit, fabs(v) / c->rate_limit));
    return (struct actuator_motion){v, c->stiffness * error - c->damping * v};
}

static double nearest_approach(const struct actuator_job *job)
{
    struct watch watch = {job->coefficients, job->demand, 0};
    double x = job->motion->position, v = job->motion->velocity, step = watch.c->substep;
    for (int i = 0; i < watch.c->substeps; i++) {
        struct actuator_motion k[4] = {watched_slope(&watch, x, v)};
        for (int stage = 1; stage < 4; stage++) {
            double ahead = stage < 3 ? step / 2 : step;
            k[stage] = watched_slope(&watch, x + ahead * k[stage - 1].position,
                                     v + ahead * k[stage - 1].velocity);
        }
        x += step / 6 * (k[0].position + 2 * k[1].position + 2 * k[2].position + k[3].position);
        v += step / 6 * (k[0].velocity + 2 * k[1].velocity + 2 * k[2].velocity + k[3].velocity);
    }
    watched_slope(&watch, x, v);
    return watch.nearest;
}

/* Puts the job at the very edge of what counts as clear, in a random direction from rest. */
static void place_at_edge(struct random *random, struct actuator_job *job)
{
    const struct actuator_coefficients *c = job->coefficients;
    double travel = c->max - c->min, gap = travel * random_magnitude(random, 1e-4, 0.5);
    job->demand = random_chance(random, 0.5) ? c->min + gap : c->max - gap;
    double x = random_chance(random, 0.1) ? 0 : random_between(random, -1, 1) * gap;
    double v = random_between(random, -1, 1) * random_magnitude(random, 1e-4, 1) * c->rate_limit;
    double inside = 0, outside = 1e12;
    for (int i = 0; i < 90; i++) {
        double scale = (inside + outside) / 2;
        *job->motion = (struct actuator_motion){job->demand + scale * x, scale * v};
        *(actuator_is_clear(job) ? &inside : &outside) = scale;
    }
    *job->motion = (struct actuator_motion){job->demand + inside * x, inside * v};
}

START_TEST(a_clear_sample_meets_no_limit_and_little_room_is_wasted)
{
    struct random random = random_seeded(_i);
    int rounds = 10000, clear = 0, tight = 0;
    for (int round = 0; round < rounds; round++) {
        struct actuator_coefficients c = random_actuator(&random);
        struct actuator_job job = {&c, 0, &(struct actuator_motion){0}};
        place_at_edge(&random, &job);
        if (!actuator_is_clear(&job))
            continue;
        double nearest = nearest_approach(&job);
        if (!(nearest < 1))
            ck_abort_msg("round %d comes to %.17g of a limit", round, nearest);
        clear++;
        tight += nearest > 0.9;
    }
    ck_assert_int_gt(clear, rounds * 9 / 10);
    ck_assert_int_gt(tight, rounds * 3 / 4);
}
END_TEST

START_TEST(a_folded_sample_differs_only_by_rounding)
{
    struct random random = random_seeded(_i);
    int differing = 0;
    for (int round = 0; round < 5000; round++) {
        struct actuator_coefficients plain = random_actuator(&random), folding = plain;
        folding.shortcut = SHORTCUT_FOLD;
        struct actuator_motion expected, folded;
        struct actuator_job job = {&plain, 0, &expected};
        place_at_edge(&random, &job);
        double size = fabs(expected.position) + fabs(job.demand) +
                      fabs(expected.velocity) * plain.substep * plain.substeps;
        double speed = fabs(expected.velocity) + size * sqrt(plain.stiffness);
        folded = expected;
        actuator_advance(&job);
        actuator_advance(&(struct actuator_job){&folding, job.demand, &folded});
        if (!(fabs(folded.position - expected.position) <= 1e-12 * size &&
              fabs(folded.velocity - expected.velocity) <= 1e-12 * speed))
            ck_abort_msg("round %d is off by %g m and %g m/s", round,
                         folded.position - expected.position, folded.velocity - expected.velocity);
        differing += folded.velocity != expected.velocity;
    }
    ck_assert_int_gt(differing, 1000);
}
END_TEST

START_TEST(a_folded_run_stays_within_1e_12_saturating_or_not)
{
    static const struct {
        double period, swing;
        struct actuator_params params;
        bool saturates;
    } runs[] = {
        {1e-3, 0.1, {150, 0.7, 0.5, -0.5, 30, .substeps = 100}, false},
        {1e-3, 0.45, {150, 0.7, 0.5, -0.5, 5, .substeps = 100}, true},
        {1e-4, 0.02, {200, 0.7, 0.05, -0.05, 10, .substeps = 100}, false},
        {1e-4, 0.07, {200, 0.7, 0.05, -0.05, 1, .substeps = 100}, true},
        {1e-2, 0.35, {25, 0.15, 0.3, -0.2, 40, .substeps = 100}, true},
        {1e-2, 0.1, {1, 0.3, INFINITY, -INFINITY, INFINITY, .substeps = 100}, false},
    };
    struct actuator_params params = runs[_i].params;
    struct actuator_coefficients plain = actuator_prepare(&params, runs[_i].period);
    params.folds_substeps = true;
    struct actuator_coefficients folding = actuator_prepare(&params, runs[_i].period);
    struct actuator_motion expected = {0}, folded = {0};
    int samples = 20000, clear = 0;
    double worst = 0;
    for (int sample = 0; sample < samples; sample++) {
        double wave = sin(8 * runs[_i].period * sample), stair = (sample / 700 % 3 - 1) / 4.0;
        struct actuator_job job = {&folding, runs[_i].swing * (wave + stair), &folded};
        clear += actuator_is_clear(&job);
        actuator_advance(&job);
        actuator_advance(&(struct actuator_job){&plain, job.demand, &expected});
        worst = greater(worst, greater(fabs(folded.position - expected.position),
                                       fabs(folded.velocity - expected.velocity)));
    }
    ck_assert_msg(worst > 0 && worst <= 1e-12, "off by %g", worst);
    ck_assert_int_gt(clear, samples / 5);
    ck_assert_int_eq(clear < samples, runs[_i].saturates);
}
END_TEST

/* The substeps' rounding stops them short of the demand by more than 1e-12. */
START_TEST(a_folded_step_response_comes_to_the_same_rest_and_then_costs_no_substeps)
{
    struct random random = random_seeded(_i);
    double period = _i % 2 ? 1e-3 : 1e-4;
    struct actuator_params params = {random_magnitude(&random, 0.01, 0.05) / period,
                                     random_between(&random, 0.3, 1.2),
                                     0.35,
                                     -0.35,
                                     8.7,
                                     .substeps = 100};
    struct actuator_coefficients plain = actuator_prepare(&params, period), folding = plain;
    folding.shortcut = SHORTCUT_FOLD;
    struct actuator_motion expected = {0}, folded = {0};
    struct actuator_job job = {&folding, random_between(&random, -0.3, 0.3), &folded};
    double worst = 0;
    for (int sample = 0; sample * period * params.natural_frequency < 250; sample++) {
        actuator_advance(&job);
        actuator_advance(&(struct actuator_job){&plain, job.demand, &expected});
        worst = greater(worst, greater(fabs(folded.position - expected.position),
                                       fabs(folded.velocity - expected.velocity)));
    }
    ck_assert_msg(worst > 0 && worst <= 1e-12, "off by %g", worst);
    ck_assert(actuator_try_fold(&job));
}
END_TEST

/* Most jobs are clear, so that whole groups of vectors are. */
START_TEST(every_variant_gives_the_scalar_bits_with_any_shortcut)
{
    int count = _i;
    struct random random = random_seeded(count);
    struct actuator_coefficients coefficients[ACTUATOR_MAX_JOBS];
    struct actuator_motion start[ACTUATOR_MAX_JOBS], expected[ACTUATOR_MAX_JOBS],
        motions[ACTUATOR_MAX_JOBS];
    struct actuator_job jobs[ACTUATOR_MAX_JOBS];
    size_t size = count * sizeof *motions;
    for (int round = 0; round < 20; round++) {
        for (int i = 0; i < count; i++) {
            struct actuator_coefficients *c = &coefficients[i];
            *c = round % 2 && i ? coefficients[0] : random_actuator(&random);
            c->shortcut = random_chance(&random, 0.05 * round) ? SHORTCUT_FOLD : SHORTCUT_SAME_BITS;
            jobs[i] = (struct actuator_job){c, 0, &motions[i]};
            place_at_edge(&random, &jobs[i]);
            if (random_chance(&random, 0.05))
                jobs[i].demand = random_chance(&random, 0.5) ? 1e9 : -1e9;
            start[i] = motions[i];
            actuator_advance(&jobs[i]);
        }
        memcpy(expected, motions, size);
        for (int variant = 0; variant < VECTOR_VARIANT_COUNT; variant++) {
            if (!vector_variant_supported(variant))
                continue;
            memcpy(motions, start, size);
            actuator_advance_variant(variant, jobs, count);
            ck_assert_mem_eq(motions, expected, size);
        }
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_clear_sample_meets_no_limit_and_little_room_is_wasted, 0, 4);
    tcase_add_loop_test(tests, a_folded_sample_differs_only_by_rounding, 0, 2);
    tcase_add_loop_test(tests, a_folded_run_stays_within_1e_12_saturating_or_not, 0, 6);
    tcase_add_loop_test(
        tests, a_folded_step_response_comes_to_the_same_rest_and_then_costs_no_substeps, 0, 20);
    tcase_add_loop_test(tests, every_variant_gives_the_scalar_bits_with_any_shortcut, 1,
                        ACTUATOR_MAX_JOBS + 1);
}
