/* Which axes' admittance models are stepped together. */
#pragma once

#include "engine/axis/axis.h"
#include "model/admittance/bank.h"

struct batch {
    struct admittance_bank bank;
    int count, units[ADMITTANCE_MAX_LANES]; /* the axis in each lane */
    unsigned left_out; /* bit per lane that the bank does not hold, as its axis is stepped alone */
    struct batch_member {
        struct admittance_tick tick;
        struct admittance_motion before; /* in case the tick has to be taken back */
    } members[ADMITTANCE_MAX_LANES];
};

struct batches {
    const struct admittance_kernel *kernel;
    int count;
    struct batch *at;
    unit_mask without_model;
};

/* In the file's order. An axis that reads another's result gets it in the same tick. */
struct batches batches_create(const struct engine *engine, struct unit_span span,
                              const struct admittance_kernel *kernel);

/* For a configuration that differs only in what needs no restart. Real-time safe. */
void batches_load(struct batches *batches, const struct engine *engine,
                  const struct engine_config *config);

/* Makes the bank hold all of the batch but the lanes in `left_out`. Real-time safe. */
void batch_load(struct batch *batch, const struct engine *engine, unsigned left_out);

struct admittance_job admittance_job_of(const struct axis_config *config, struct axis *axis,
                                        struct admittance_tick *tick);
