/* "Limits" of docs/models.md: acceleration first, then velocity, then travel. */
#pragma once

#include "model/admittance/job.h"

/* What the model would do with no limits. */
struct wish {
    double velocity;          /* m/s, of the mass at the end of the tick */
    double mean_velocity;     /* m/s, over the tick */
    double theta;             /* where the mean lies between the old and the new velocity */
    double jog, offset;       /* m/s, m */
    struct range offset_rate; /* m/s: how fast the offset may be taken up */
    double jog_excess_kept;   /* the share of it that outlasts this tick, under a lowered limit */
};

static inline double within(double value, struct range range)
{
    return clamp(value, range.min, range.max);
}

static inline struct range zero_to(double value)
{
    return (struct range){lesser(value, 0), greater(value, 0)};
}

static inline void warn_if(const struct admittance_job *job, bool condition, uint64_t warning)
{
    if (condition)
        job->tick->warnings |= warning;
}

bool scalar_is_at_end(const struct admittance_job *job);

/* The offset still to be applied. What has no room is cut, and is the first to be given back. */
double scalar_offset_pending(struct admittance_motion *motion, double offset, struct range room);

/* Carries the job's motion through one tick. `speeds` are its velocity limits, after the taper. */
void scalar_advance(const struct admittance_job *job, struct range speeds, const struct wish *wish);
