#include "rt/histogram.h"

#define STEPS (1 << HISTOGRAM_STEP_BITS)

/* Like a small floating-point number: the power of two, then the next five bits. */
static int bucket_of(int64_t ns)
{
    if (ns < STEPS)
        return ns < 0 ? 0 : (int)ns;
    int shift = 63 - __builtin_clzll(ns) - HISTOGRAM_STEP_BITS;
    int bucket = shift * STEPS + (int)(ns >> shift);
    return bucket < HISTOGRAM_BUCKETS ? bucket : HISTOGRAM_BUCKETS - 1;
}

static int64_t top_of(int bucket)
{
    if (bucket < STEPS)
        return bucket;
    return ((int64_t)(STEPS + bucket % STEPS + 1) << (bucket / STEPS - 1)) - 1;
}

static uint64_t count_in(const struct histogram *histogram, int bucket)
{
    return atomic_load_explicit(&histogram->counts[bucket], memory_order_relaxed);
}

void histogram_add(struct histogram *histogram, int64_t ns)
{
    int bucket = bucket_of(ns);
    if (ns > atomic_load_explicit(&histogram->most, memory_order_relaxed))
        atomic_store_explicit(&histogram->most, ns, memory_order_relaxed);
    atomic_store_explicit(&histogram->counts[bucket], count_in(histogram, bucket) + 1,
                          memory_order_relaxed);
}

int64_t histogram_percentile(const struct histogram *histogram, double share)
{
    /* Read once: counts that grew after the total was taken would crowd out the slowest. */
    uint64_t counts[HISTOGRAM_BUCKETS], total = 0, passed = 0;
    for (int bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++) {
        counts[bucket] = count_in(histogram, bucket);
        total += counts[bucket];
    }

    int64_t most = atomic_load_explicit(&histogram->most, memory_order_relaxed);
    for (int bucket = 0; bucket < HISTOGRAM_BUCKETS - 1; bucket++) {
        passed += counts[bucket];
        if (passed && (double)passed >= share * (double)total)
            return top_of(bucket) < most ? top_of(bucket) : most;
    }
    return most;
}
