/*
 * The admittance model's tick. A bank steps a few axes side by side in vector registers; an axis
 * gets the same bits in any lane, beside any neighbours, on any instruction set. All real-time
 * safe.
 */
#pragma once

#include "model/admittance/admittance.h"
#include "model/vector_variant.h"

/* What the caller sets before each tick, in 8-byte words, and what it gets back. */
struct admittance_tick {
    double force;                           /* measuredTorque after conditioning */
    double noise;                           /* the canceller's estimate, or 0 */
    int64_t running;                        /* false: finish any stop, then hold */
    int64_t tracks_reference;               /* while disabled */
    int64_t waits_for_retune;               /* it is held, but its spring and damper still act */
    double drivers[ADMITTANCE_TABLE_COUNT]; /* for each table that another signal drives */
    uint64_t warnings;                      /* the result */
};

struct admittance_job {
    const struct admittance_model *model;
    const struct admittance_inputs *inputs; /* already checked */
    struct admittance_tick *tick;
    struct admittance_state *state;
    struct admittance_outputs *outputs; /* must hold the last tick's */
};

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

/* From 1 to the kernel's lane_count jobs. Load them again when a model changes. */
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
