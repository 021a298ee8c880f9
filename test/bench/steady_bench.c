/* The same arithmetic in every tick, so that all of its spread is the host's. */
#include "bench/series.h"
#include "model/actuator/actuator.h"
#include "rt/pacer.h"

#define JOBS 16
#define TRIALS 2000

static int64_t time_work(const struct actuator_job *jobs)
{
    int64_t start = clock_now();
    actuator_advance_batch(jobs, JOBS);
    return clock_now() - start;
}

int main(int word_count, char **words)
{
    if (word_count != 4)
        give_up("Usage: steady_bench PERIOD_US BUSY_NS TICKS");
    struct actuator_coefficients coefficients =
        actuator_prepare(&(struct actuator_params){150, 0.7, 1, -1, 1, .substeps = 100}, 1e-3);
    struct actuator_motion motions[JOBS] = {0};
    struct actuator_job jobs[JOBS];
    for (int i = 0; i < JOBS; i++)
        jobs[i] = (struct actuator_job){&coefficients, 0, &motions[i]};

    struct pacer pacer = pacer_start(whole_number(words[1]) * NS_PER_US, 0);
    /* Settles where half of the ticks are longer than wanted. */
    int busy = whole_number(words[2]);
    for (int i = 0; i < TRIALS; i++) {
        pacer_wait(&pacer);
        coefficients.substeps += time_work(jobs) < busy ? 1 : -(coefficients.substeps > 1);
    }

    struct series work = series_create(whole_number(words[3]), "work");
    do
        pacer_wait(&pacer);
    while (series_add(&work, time_work(jobs)));
    series_finish(&work);
}
