/*
 * The admittance model's tick. A bank steps a few axes side by side in vector registers; an axis
 * gets the bits of scalar/step.h in any lane, beside any neighbours, on any instruction set. For
 * the tick's thread: all is real-time safe.
 */
#pragma once

#include "model/admittance/job.h"
#include "model/vector_variant.h"

#define ADMITTANCE_MAX_LANES 4

/* Holds no state: only copies of the models, in the form that its kernel reads fastest. */
struct admittance_bank {
    _Alignas(64) unsigned char lanes[2744];
    const struct admittance_kernel *kernel;
};

struct admittance_kernel {
    int lane_count;
    void (*load)(void *lanes, const struct admittance_job *jobs, int count);
    void (*step)(void *lanes);
};

extern const struct admittance_kernel admittance_kernel_baseline, admittance_kernel_avx2;

/* The CPU must support the variant. */
static inline const struct admittance_kernel *admittance_kernel_for(enum vector_variant variant)
{
#ifdef __x86_64__
    if (variant >= VECTOR_AVX2)
        return &admittance_kernel_avx2;
#endif
    (void)variant;
    return &admittance_kernel_baseline;
}

/*
 * From 1 to the kernel's lane_count jobs. They are copied, but what they point to must stay for as
 * long as the bank is stepped. Load them again when a model changes.
 */
static inline void admittance_bank_load(struct admittance_bank *bank,
                                        const struct admittance_kernel *kernel,
                                        const struct admittance_job *jobs, int count)
{
    bank->kernel = kernel;
    kernel->load(bank->lanes, jobs, count);
}

static inline void admittance_bank_step(struct admittance_bank *bank)
{
    bank->kernel->step(bank->lanes);
}
