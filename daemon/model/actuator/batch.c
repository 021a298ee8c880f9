#include "model/actuator/batch.h"

#include "model/actuator/batch_rounding.h"

/* Up to here they are bound by latency and cheap, and every state had better cost the same. */
#define FEW_JOBS 16

struct entry {
    const struct actuator_job *job;
    int rank; /* twice its substeps, and one more near a limit */
};

typedef void kernel(struct actuator_lanes *lanes, int count, int substeps);

static kernel *const kernels[VECTOR_VARIANT_COUNT] = {
    [VECTOR_BASELINE] = actuator_kernel_baseline,
#ifdef __x86_64__
    [VECTOR_AVX2] = actuator_kernel_avx2,
    [VECTOR_AVX512] = actuator_kernel_avx512,
#endif
};

/*
 * Most substeps first, so that the unfinished lanes are always the leading ones. Among equals,
 * those near a limit go together, so that they slow the fewest vectors.
 */
static void enter(struct entry *sorted, int count, struct entry entry)
{
    for (; count > 0 && sorted[count - 1].rank < entry.rank; count--)
        sorted[count] = sorted[count - 1];
    sorted[count] = entry;
}

/* Folds the jobs that can be, and sorts the rest. Gives their number. */
static int sort_jobs(struct entry *sorted, const struct actuator_job *jobs, int count)
{
    int left = 0;
    for (const struct actuator_job *job = jobs; job < jobs + count; job++) {
        if (job->coefficients->shortcut == SHORTCUT_FOLD && actuator_try_fold(job))
            continue;
        bool is_clear = count > FEW_JOBS && job->coefficients->shortcut != SHORTCUT_NONE &&
                        actuator_is_clear(job);
        enter(sorted, left++, (struct entry){job, 2 * job->coefficients->substeps + !is_clear});
    }
    return left;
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

static void advance_sorted(enum vector_variant variant, const struct entry *sorted, int count)
{
    struct actuator_lanes lanes;
    lanes.near_limits = 0;
    for (int lane = 0; lane < count; lane++) {
        lane_load(&lanes, lane, sorted[lane].job);
        lanes.near_limits |= (uint64_t)(sorted[lane].rank & 1) << lane;
    }
    for (int lane = count; lane % ACTUATOR_WIDEST_VECTOR; lane++) {
        lane_load(&lanes, lane, sorted[0].job);
        lane_freeze(&lanes, lane);
    }

    for (int lane = count - 1, done = 0; lane >= 0; lane--) {
        int substeps = sorted[lane].rank / 2;
        if (substeps > done)
            kernels[variant](&lanes, lane + 1, substeps - done);
        done = substeps;
        lane_store(&lanes, lane, sorted[lane].job);
        lane_freeze(&lanes, lane);
    }
}

void actuator_advance_variant(enum vector_variant variant, const struct actuator_job *jobs,
                              int count)
{
    struct entry sorted[ACTUATOR_MAX_JOBS];
    int left = sort_jobs(sorted, jobs, count);
    if (left > 0)
        advance_sorted(variant, sorted, left);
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
