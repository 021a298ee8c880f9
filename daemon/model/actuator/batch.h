/*
 * What the batch and its kernel for each instruction set share. For the tick's thread: real-time
 * safe. The lanes live on its stack, in the units of struct actuator_coefficients.
 */
#pragma once

#include "model/actuator/actuator.h"
#include "model/numeric.h"
#include "model/vector_variant.h"

/* actuator_advance_batch with a given variant, which the CPU must support. */
void actuator_advance_variant(enum vector_variant variant, const struct actuator_job *jobs,
                              int count);

#define ACTUATOR_WIDEST_VECTOR 8

/* The jobs with one array for each quantity, so that neighbours load as a vector. */
struct actuator_lanes {
    double position[ACTUATOR_MAX_JOBS], velocity[ACTUATOR_MAX_JOBS], demand[ACTUATOR_MAX_JOBS];
    double stiffness[ACTUATOR_MAX_JOBS], damping[ACTUATOR_MAX_JOBS];
    double min_error[ACTUATOR_MAX_JOBS], max_error[ACTUATOR_MAX_JOBS];
    double min[ACTUATOR_MAX_JOBS], max[ACTUATOR_MAX_JOBS];
    double min_rate[ACTUATOR_MAX_JOBS], max_rate[ACTUATOR_MAX_JOBS];
    double whole_step[ACTUATOR_MAX_JOBS], half_step[ACTUATOR_MAX_JOBS];
    double sixth_step[ACTUATOR_MAX_JOBS];
    uint64_t near_limits; /* bit per lane that may reach one */
} __attribute__((aligned(ACTUATOR_WIDEST_VECTOR * sizeof(double))));

/* Each advances the first `count` lanes, and the rest of the last vector, by `substeps`. */
void actuator_kernel_baseline(struct actuator_lanes *lanes, int count, int substeps);
void actuator_kernel_avx2(struct actuator_lanes *lanes, int count, int substeps);
void actuator_kernel_avx512(struct actuator_lanes *lanes, int count, int substeps);
