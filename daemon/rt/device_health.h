/* How a device is doing, for `status` and the log. Its thread writes; any but the tick may read. */
#pragma once

#include <pthread.h>

#include "config/device_config.h"

#define CAUSE_SIZE 400

/* Durations are in seconds. What is not known yet is NaN. */
struct device_condition {
    bool works;
    char cause[CAUSE_SIZE];       /* why it does not work now; "" before the first attempt ends */
    char first_cause[CAUSE_SIZE]; /* what began its latest outage */
    char identity[96];
    double age;          /* of the last reading */
    double rate, jitter; /* readings a second, and the deviation of the time between arrivals */
    double longest_gap;
    uint64_t readings, lost, outages;
    double values[MAX_DEVICE_VALUES];
};

struct device_health {
    pthread_mutex_t lock;
    struct device_condition condition;
    int64_t window_ns; /* over which the rate and the jitter are taken */
    int64_t read_at;   /* CLOCK_MONOTONIC; 0 if never */
    bool is_flowing;   /* the next arrival follows the last with no failure between */
    struct arrivals {
        double count, readings, sum, sum_of_squares;
    } open, closed;
};

/* What one poll has come to. */
struct device_event {
    const double *values; /* NULL if nothing was read */
    int value_count;
    uint64_t readings, lost; /* in all, so far */
    const char *cause;       /* NULL if it works */
    const char *identity;
};

void device_health_init(struct device_health *health, int64_t window_ns);
void device_health_note(struct device_health *health, const struct device_event *event);
void device_health_read(struct device_health *health, struct device_condition *condition);
