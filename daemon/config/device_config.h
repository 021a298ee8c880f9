/* The parameters of a device. */
#pragma once

#include "config/transport_config.h"

#define MAX_DEVICE_VALUES 64

/* In the order of driver_names. */
enum device_driver_id {
    DRIVER_MODBUS_TCP,
    DEVICE_DRIVER_COUNT,
};

struct device_config {
    char name[NAME_SIZE];
    int driver;
    char address[256];
    int unit, word_order;
    double period, timeout;
    struct list reads, writes; /* of struct register_config */

    struct endpoint endpoint;
};

extern const struct param device_rows[];
