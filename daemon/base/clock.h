/* CLOCK_MONOTONIC in nanoseconds. Reading it makes no system call on the usual clock sources. */
#pragma once

#include <errno.h>
#include <stdint.h>
#include <time.h>

#define NS_PER_US INT64_C(1000)
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)

static inline int64_t clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * NS_PER_S + now.tv_nsec;
}

/* For a duration that is not negative. */
static inline int64_t to_ns(double seconds)
{
    return (int64_t)(seconds * 1e9 + 0.5);
}

static inline double to_seconds(int64_t ns)
{
    return (double)ns / 1e9;
}

static inline struct timespec to_timespec(int64_t ns)
{
    return (struct timespec){.tv_sec = ns / NS_PER_S, .tv_nsec = ns % NS_PER_S};
}

static inline void sleep_until(int64_t deadline)
{
    struct timespec until = to_timespec(deadline);
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
        continue;
}

static inline void sleep_for(int64_t ns)
{
    sleep_until(clock_now() + ns);
}
