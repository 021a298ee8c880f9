/* Durations in buckets at most 3% wide. One thread adds; any thread may read. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#define HISTOGRAM_STEP_BITS 5
#define HISTOGRAM_BUCKETS (36 << HISTOGRAM_STEP_BITS)

/* All zero is empty. */
struct histogram {
    _Atomic uint64_t counts[HISTOGRAM_BUCKETS];
    _Atomic int64_t most;
};

/* Real-time safe. */
void histogram_add(struct histogram *histogram, int64_t ns);

/* The duration that this share of the samples did not pass, rounded up; 0 if there are none. */
int64_t histogram_percentile(const struct histogram *histogram, double share);
