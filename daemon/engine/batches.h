/* Which axes' admittance models are stepped together. */
#pragma once

#include "engine/axis_config.h"
#include "model/admittance/bank.h"

struct axis;

struct batch {
    struct admittance_bank bank;
    uint64_t axes; /* bit per axis */
    struct batch_member {
        struct admittance_tick tick;
        struct admittance_motion before; /* in case the tick has to be taken back */
    } members[ADMITTANCE_MAX_LANES];     /* lowest axis first */
};

struct batches {
    const struct admittance_kernel *kernel;
    int count;
    struct batch *at;
};

/* In the file's order. An axis that reads another's result gets it in the same tick. */
struct batches batches_create(const struct engine_config *config, struct axis *axes,
                              const struct admittance_kernel *kernel);

/* For a configuration that differs only in what needs no restart. Real-time safe. */
void batches_load(struct batches *batches, const struct engine_config *config, struct axis *axes);

struct admittance_job admittance_job_of(const struct axis_config *config, struct axis *axis,
                                        struct admittance_tick *tick);
