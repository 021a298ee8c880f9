/*
 * What a protocol provides. The thread, the back-off, the log and the gate on setpoints are shared.
 * Every call but `cut` belongs to the device's thread, and may block for about its time-out.
 */
#pragma once

#include "config/device_config.h"

/* From best to worst. */
enum device_outcome {
    DEVICE_DONE,
    DEVICE_REFUSED,  /* the device said no; the connection is still good */
    DEVICE_WITHHELD, /* nothing was sent, for want of a fresh value */
    DEVICE_LOST,     /* the driver has closed the connection */
};

/* What is to be written in one poll. Masks have a bit for each entry of the write list. */
struct device_outbox {
    uint64_t entries;
    uint64_t leading;   /* these must have arrived before the others, or arrive with them */
    uint64_t delivered; /* the driver adds those that the device has acknowledged */
    double value[MAX_DEVICE_VALUES]; /* in the signals' own units */
    /* Call it before each message. If it fails, send nothing and give DEVICE_WITHHELD. */
    bool (*refresh)(struct device_outbox *outbox, struct error *error);
};

struct device_driver {
    /* Gives the handle that the others take, or NULL. It does not connect. It borrows `config`. */
    void *(*open)(const struct device_config *config, struct error *error);
    void (*close)(void *device);
    /* From any thread: the call in progress and all later ones fail at once. */
    void (*cut)(void *device);

    /* At first, and after each DEVICE_LOST. */
    bool (*connect)(void *device, struct error *error);
    /* Fills in every value that it offers, in SI units or as the user's scale has them. */
    enum device_outcome (*read)(void *device, double *values, struct error *error);
    /* With no entries, a device that offers no values must still show that it answers. */
    enum device_outcome (*write)(void *device, struct device_outbox *outbox, struct error *error);
};

const struct device_driver *device_driver_of(const struct device_config *config);
