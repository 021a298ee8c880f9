/* What each driver declares to the configuration: its keys, its checks and the values it offers. */
#pragma once

#include "config/device_config.h"

struct loader;

struct device_kind {
    const char *const *keys;   /* beside those that every device has; ends with NULL */
    const char *const *values; /* ends with NULL. NULL: those of the user's read list */
    double period;             /* of its stream, unless `rate` is given; 0 if it is polled */
    int port;                  /* the usual one; 0 if the address is a serial port */
    bool sets_own_rate;        /* so that `period` is only a guess */
    bool is_robot; /* its wrench is in base axes, and it takes the setpoints of ROBOT_JOINTS */
    /* Keys against each other. `path` is the device's, and the devices before it are checked. */
    bool (*check)(struct loader *loader, const char *path, struct device_config *device);
};

const struct device_kind *device_kind_of(const struct device_config *device);

static inline bool device_streams(const struct device_config *device)
{
    return device_kind_of(device)->period > 0;
}

static inline bool device_is_serial(const struct device_config *device)
{
    return device_kind_of(device)->port == 0;
}

/* Whether two validated devices take turns on one line or connection. */
bool devices_share_link(const struct device_config *one, const struct device_config *other);
