#include "bench/series.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#include "base/memory.h"

#define WARM_UP_TRIPS 50

struct series series_create(int capacity, const char *format, ...)
{
    struct series series = {.capacity = capacity, .ns = allocate(capacity, sizeof(int64_t))};
    memset(series.ns, 0xff, capacity * sizeof(int64_t));
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(series.name, sizeof series.name, format, arguments);
    va_end(arguments);
    return series;
}

void series_finish(struct series *series)
{
    fputs(series->name, stdout);
    for (int i = 0; i < series->count; i++)
        printf(" %" PRId64, series->ns[i]);
    putchar('\n');
    free(series->ns);
}

void time_round_trips(int count, void (*exchange)(void *context, int number), void *context)
{
    struct series trips = series_create(count, "trip");
    prctl(PR_SET_TIMERSLACK, 1);
    for (int number = 0; trips.count < count; number++) {
        int64_t start = clock_now();
        exchange(context, number);
        if (number >= WARM_UP_TRIPS)
            series_add(&trips, clock_now() - start);
        /* From the last start, not on a grid: the phase then drifts past the daemon's own. */
        sleep_until(start + NS_PER_MS);
    }
    series_finish(&trips);
}

double hand_force(int axis, double seconds)
{
    return 14 * sin((4 + 0.11 * axis) * seconds + axis) + 2 * sin(37 * seconds + 2 * axis);
}

int whole_number(const char *text)
{
    char *end;
    long number = strtol(text, &end, 10);
    if (*end || number <= 0 || number > INT32_MAX)
        give_up("'%s' is not a positive whole number", text);
    return (int)number;
}

void give_up(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(EXIT_FAILURE);
}
