/* The nonlinear second-order actuator: one sample of the demand, integrated with RK4. */
#pragma once

#include <stdbool.h>

/* As the user writes them. */
struct actuator_params {
    double natural_frequency, damping_ratio;
    double max_deflection, min_deflection, rate_limit; /* each infinite for no limit */
    double initial_position;                           /* NaN when not given */
    double initial_velocity;
    int substeps;
    double sampling_time; /* zero or less: the period */
};

/* The constants of the formula, folded once. A limit may be infinite: only compare with it. */
struct actuator_coefficients {
    double stiffness;   /* wn^2 */
    double damping;     /* 2 zeta wn */
    double error_limit; /* the tracking error at which the steady rate is the rate limit */
    double min, max, rate_limit;
    double substep; /* seconds */
    int substeps;
};

struct actuator_motion {
    double position, velocity;
};

/* One actuator's work for one sample. */
struct actuator_job {
    const struct actuator_coefficients *coefficients;
    double demand;                  /* finite */
    struct actuator_motion *motion; /* inside its limits; advanced in place */
};

#define ACTUATOR_MAX_SUBSTEPS 10000
#define ACTUATOR_MAX_JOBS 64

struct actuator_coefficients actuator_fold(const struct actuator_params *params,
                                           double sample_time);

/* The fewest substeps at which RK4 is stable; it may exceed ACTUATOR_MAX_SUBSTEPS. */
double actuator_substeps_needed(const struct actuator_params *params, double sample_time);

/* The plain scalar formula, which defines the result. Real-time safe. */
void actuator_advance(const struct actuator_job *job);

/* The same bits as actuator_advance on each job, in vector registers. Real-time safe. */
void actuator_advance_batch(const struct actuator_job *jobs, int count);
