/* The plain scalar formula and the batch in turn, on the same jobs, with their results compared. */
#include <math.h>
#include <string.h>

#include "bench/series.h"
#include "model/actuator/actuator.h"

#define PERIOD 1e-3

struct side {
    struct actuator_coefficients coefficients[ACTUATOR_MAX_JOBS];
    struct actuator_motion motions[ACTUATOR_MAX_JOBS];
    struct actuator_job jobs[ACTUATOR_MAX_JOBS];
    struct series times;
};

static void advance_one_by_one(const struct actuator_job *jobs, int count)
{
    for (int i = 0; i < count; i++)
        actuator_advance(&jobs[i]);
}

static void time_side(struct side *side, void (*advance)(const struct actuator_job *, int),
                      int count)
{
    int64_t start = clock_now();
    advance(side->jobs, count);
    series_add(&side->times, clock_now() - start);
}

/* Saturated: the demand passes the travel, and the rate limit holds most of the time. */
static struct actuator_coefficients coefficients_of(int axis, bool saturated, bool folds)
{
    struct actuator_params params = {.natural_frequency = 100 + 5 * axis,
                                     .damping_ratio = 0.3 + 0.01 * axis,
                                     .max_deflection = 0.5,
                                     .min_deflection = -0.5,
                                     .rate_limit = saturated ? 3 : 500,
                                     .substeps = 100,
                                     .folds_substeps = folds};
    return actuator_prepare(&params, PERIOD);
}

static bool agree(const struct side *scalar, const struct side *batch, bool folds)
{
    if (!folds)
        return memcmp((char *)scalar->motions, (char *)batch->motions, sizeof batch->motions) == 0;
    for (int i = 0; i < ACTUATOR_MAX_JOBS; i++)
        if (!(fabs(scalar->motions[i].position - batch->motions[i].position) <= 1e-12 &&
              fabs(scalar->motions[i].velocity - batch->motions[i].velocity) <= 1e-12))
            return false;
    return true;
}

int main(int word_count, char **words)
{
    if (word_count != 5 || whole_number(words[1]) > ACTUATOR_MAX_JOBS)
        give_up("Usage: actuator_bench AXES free|saturated plain|folded SAMPLES");
    int count = whole_number(words[1]), samples = whole_number(words[4]);
    bool saturated = strcmp(words[2], "saturated") == 0, folds = strcmp(words[3], "folded") == 0;
    struct side scalar = {.times = series_create(samples, "scalar")};
    struct side batch = {.times = series_create(samples, "batch")};
    for (int i = 0; i < count; i++) {
        scalar.coefficients[i] = coefficients_of(i, saturated, false);
        batch.coefficients[i] = coefficients_of(i, saturated, folds);
    }

    for (int sample = 0; sample < samples; sample++) {
        for (int i = 0; i < count; i++) {
            double demand = (saturated ? 3 : 0.1) * sin(8 * PERIOD * sample + i);
            scalar.jobs[i] =
                (struct actuator_job){&scalar.coefficients[i], demand, &scalar.motions[i]};
            batch.jobs[i] =
                (struct actuator_job){&batch.coefficients[i], demand, &batch.motions[i]};
        }
        time_side(&scalar, advance_one_by_one, count);
        time_side(&batch, actuator_advance_batch, count);
        if (!agree(&scalar, &batch, folds))
            give_up("the batch's result differs in sample %d", sample);
    }
    series_finish(&scalar.times);
    series_finish(&batch.times);
}
