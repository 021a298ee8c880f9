/* What the benchmark programs share. They only take samples; run.py pools and judges them. */
#pragma once

#include "base/clock.h"
#include "base/error.h"

struct series {
    char name[64];
    int count, capacity;
    int64_t *ns;
};

/* Its memory is touched now, so that adding a sample takes no page fault. */
struct series series_create(int capacity, const char *format, ...) PRINTF_LIKE(2, 3);

/* False, and nothing is added, once it is full. */
static inline bool series_add(struct series *series, int64_t ns)
{
    if (series->count == series->capacity)
        return false;
    series->ns[series->count++] = ns;
    return true;
}

/* Prints one line, the name and then each sample, and frees the series. */
void series_finish(struct series *series);

/*
 * Calls `exchange` once a millisecond, as a PLC would, and prints how long each call took as
 * "trip". The first calls only warm up.
 */
void time_round_trips(int count, void (*exchange)(void *context, int number), void *context);

/* The push of a restless hand, in N. It differs for each axis. */
double hand_force(int axis, double seconds);

int whole_number(const char *text);

/* A figure from a benchmark that did not do its work would mislead, so it ends instead. */
void give_up(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((noreturn));
