/* Tells a live force sensor from a frozen one: a live one's noise keeps changing its counts. */
#pragma once

#include "transport/device/driver.h"

/* Start from {0} at each connect. */
struct change_watch {
    int32_t counts[WRENCH_VALUES];
    int64_t changed_at; /* CLOCK_MONOTONIC, in nanoseconds */
    bool has_changed;
};

/* DEVICE_NO_NEWS until the counts have changed once, so that a frozen sensor starts nothing. */
enum device_outcome change_watch_judge(struct change_watch *watch,
                                       const struct device_config *config,
                                       const int32_t counts[WRENCH_VALUES], struct error *error);
