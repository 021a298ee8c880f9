/* Groups a device's values into as few requests as will cover them, and no other register. */
#pragma once

#include "config/device_config.h"

struct device_request {
    enum register_table table;
    int address, count;
    uint64_t entries; /* bit per index in the list */
};

struct device_plan {
    int count;
    struct device_request requests[MAX_DEVICE_VALUES];
};

/*
 * Plans the `wanted` entries of a list of struct register_config, by table and then by address.
 * No value is split between two requests, and none with several has more than `most` registers.
 */
void device_plan_make(struct device_plan *plan, const struct list *list, uint64_t wanted, int most);
