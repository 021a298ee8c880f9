#include "model/actuator/batch.h"

#include "model/actuator/batch_rounding.h"

typedef void kernel(struct actuator_lanes *lanes, int count, int substeps);

static kernel *const kernels[VECTOR_VARIANT_COUNT] = {
    [VECTOR_BASELINE] = actuator_kernel_baseline,
#ifdef __x86_64__
    [VECTOR_AVX2] = actuator_kernel_avx2,
    [VECTOR_AVX512] = actuator_kernel_avx512,
#endif
};

/* Most substeps first, so that the unfinished lanes are always the leading ones. */
static void sort_jobs(const struct actuator_job **sorted, const struct actuator_job *jobs,
                      int count)
{
    for (int i = 0; i < count; i++) {
        int substeps = jobs[i].coefficients->substeps, place = i;
        for (; place > 0 && sorted[place - 1]->coefficients->substeps < substeps; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = &jobs[i];
    }
}

static void lane_load(struct actuator_lanes *lanes, int lane, const struct actuator_job *job)
{
    const struct actuator_coefficients *c = job->coefficients;
    lanes->position[lane] = job->motion->position;
    lanes->velocity[lane] = job->motion->velocity;
    lanes->demand[lane] = actuator_in_travel(job->demand, c->min, c->max);
    lanes->stiffness[lane] = c->stiffness;
    lanes->damping[lane] = c->damping;
    lanes->min_error[lane] = -c->error_limit;
    lanes->max_error[lane] = c->error_limit;
    lanes->min[lane] = c->min;
    lanes->max[lane] = c->max;
    lanes->min_rate[lane] = -c->rate_limit;
    lanes->max_rate[lane] = c->rate_limit;
    lanes->whole_step[lane] = c->substep;
    lanes->half_step[lane] = c->substep / 2;
    lanes->sixth_step[lane] = c->substep / 6;
}

static void lane_store(const struct actuator_lanes *lanes, int lane, const struct actuator_job *job)
{
    const struct actuator_coefficients *c = job->coefficients;
    job->motion->position = actuator_in_travel(lanes->position[lane], c->min, c->max);
    job->motion->velocity = flush_tiny(lanes->velocity[lane]);
}

/* A lane that only fills up a vector must not go on decaying into denormals. */
static void lane_freeze(struct actuator_lanes *lanes, int lane)
{
    lanes->whole_step[lane] = lanes->half_step[lane] = lanes->sixth_step[lane] = 0;
}

void actuator_advance_variant(enum vector_variant variant, const struct actuator_job *jobs,
                              int count)
{
    const struct actuator_job *sorted[ACTUATOR_MAX_JOBS];
    struct actuator_lanes lanes;
    if (count <= 0)
        return;
    sort_jobs(sorted, jobs, count);
    for (int lane = 0; lane < count; lane++)
        lane_load(&lanes, lane, sorted[lane]);
    for (int lane = count; lane % ACTUATOR_WIDEST_VECTOR; lane++) {
        lane_load(&lanes, lane, sorted[0]);
        lane_freeze(&lanes, lane);
    }

    for (int lane = count - 1, done = 0; lane >= 0; lane--) {
        int substeps = sorted[lane]->coefficients->substeps;
        if (substeps > done)
            kernels[variant](&lanes, lane + 1, substeps - done);
        done = substeps;
        lane_store(&lanes, lane, sorted[lane]);
        lane_freeze(&lanes, lane);
    }
}

void actuator_advance_batch(const struct actuator_job *jobs, int count)
{
    /* Alone, a job is faster with predicted branches than with masks. */
    if (count == 1) {
        actuator_advance(jobs);
        return;
    }
    actuator_advance_variant(vector_variant_fastest(), jobs, count);
}
