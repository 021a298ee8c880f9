/* Takes a device's values from its driver and keeps count, for the daemon and for `probe` alike. */
#pragma once

#include "rt/device_health.h"
#include "transport/device/driver.h"

/* It belongs to the device's thread. */
struct device_reader {
    const struct device_config *config;
    const struct device_driver *driver;
    void *handle;
    const struct stream_facts *stream; /* NULL if the device is polled */
    double values[MAX_DEVICE_VALUES];  /* the last that could be trusted; NaN before */
    bool has_read;                     /* since the last note */
    bool has_skipped;
    uint64_t good_polls, failed_polls;
};

bool device_reader_open(struct device_reader *reader, const struct device_config *config,
                        const struct device_driver *driver, struct error *error);

/* On a connected device. It changes all of the values or none, but for those of an alarm. */
enum device_outcome device_reader_read(struct device_reader *reader, struct error *error);

/* Ends a poll. The error counts only for an outcome that is a failure. */
void device_reader_note(struct device_reader *reader, enum device_outcome outcome,
                        const struct error *error, struct device_health *health);
