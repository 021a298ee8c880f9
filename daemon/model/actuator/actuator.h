/* The nonlinear second-order actuator: one sample of the demand, integrated with RK4. */
#pragma once

#include <stdbool.h>

#include "model/actuator/linear.h"

/* As the user writes them. */
struct actuator_params {
    double natural_frequency, damping_ratio;
    double max_deflection, min_deflection, rate_limit; /* each infinite for no limit */
    double initial_position;                           /* NaN when not given */
    double initial_velocity;
    int substeps;
    double sampling_time; /* zero or less: the period */
    bool folds_substeps;
};

/* What may be left out of a sample in which no limit can be reached. */
enum actuator_shortcut {
    SHORTCUT_NONE,      /* to measure the worst case */
    SHORTCUT_SAME_BITS, /* the tests against the limits */
    SHORTCUT_FOLD,      /* the substeps, which changes the last bits */
};

/* The constants of the formula, worked out once. A limit may be infinite: only compare with it. */
struct actuator_coefficients {
    double stiffness;   /* wn^2 */
    double damping;     /* 2 zeta wn */
    double error_limit; /* the tracking error at which the steady rate is the rate limit */
    double min, max, rate_limit;
    double substep; /* seconds */
    int substeps;
    enum actuator_shortcut shortcut;
    struct actuator_linear linear;
};

/* One actuator's work for one sample. */
struct actuator_job {
    const struct actuator_coefficients *coefficients;
    double demand;                  /* finite */
    struct actuator_motion *motion; /* inside its limits; advanced in place */
};

#define ACTUATOR_MAX_SUBSTEPS 10000
#define ACTUATOR_MAX_JOBS 64

struct actuator_coefficients actuator_prepare(const struct actuator_params *params,
                                              double sample_time);

/* Takes the travel and the rate limit from `params`. Unlike actuator_prepare, real-time safe. */
void actuator_set_limits(struct actuator_coefficients *coefficients,
                         const struct actuator_params *params);

/* The fewest substeps at which RK4 is stable; it may exceed ACTUATOR_MAX_SUBSTEPS. */
double actuator_substeps_needed(const struct actuator_params *params, double sample_time);

/* True only if no limit acts in any stage of any substep of the sample. Real-time safe. */
bool actuator_is_clear(const struct actuator_job *job);

/* With SHORTCUT_FOLD, does the sample without its substeps if it can. Real-time safe. */
bool actuator_try_fold(const struct actuator_job *job);

/* The scalar formula, which defines the result. Real-time safe. */
void actuator_advance(const struct actuator_job *job);

/* The same bits as actuator_advance on each job, in vector registers. Real-time safe. */
void actuator_advance_batch(const struct actuator_job *jobs, int count);
