/* How long a million counts of the time-stamp counter take, since HAL gives its times in counts. */
#include "bench/series.h"

int main(void)
{
#ifdef __x86_64__
    int64_t start = clock_now();
    uint64_t first = __builtin_ia32_rdtsc();
    sleep_for(100 * NS_PER_MS);
    double counts = (double)(__builtin_ia32_rdtsc() - first), ns = (double)(clock_now() - start);
    struct series million = series_create(1, "million");
    series_add(&million, (int64_t)(1e6 * ns / counts));
    series_finish(&million);
#else
    give_up("this CPU has no time-stamp counter");
#endif
}
