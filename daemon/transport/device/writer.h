/* Writes signals to a device: only those that are valid, and only while they are fresh. */
#pragma once

#include "base/log.h"
#include "rt/exchange.h"
#include "transport/device/link.h"

struct device_writer {
    struct device_link *link;
    const struct exchange *exchange;
    uint64_t axes;           /* all that the write list names */
    uint64_t status_entries; /* those that are written for a waiting axis too */
    uint64_t position_entries;
    uint64_t valid_axes;
    uint64_t delivered_axes; /* whose setpoints the device has had on this connection */
    uint64_t stranded_axes;  /* that ran on out of the device's reach, and are still faulted */
    int64_t reached_at;
    bool delivered_rest; /* it has the values at which the daemon stops */

    /* The tick last seen on the board, when that was, and a time before it was posted. */
    uint64_t seen_tick;
    int64_t seen_at, posted_after;

    struct snapshot snapshot;
    struct log_limit saturation_limit;
};

void device_writer_init(struct device_writer *writer, struct device_link *link,
                        const struct exchange *exchange);

/* Makes at least one request, unless the device has a read list. */
enum device_outcome device_writer_poll(struct device_writer *writer, struct error *error);

/* Whether the daemon has come to rest at setpoints that the device has not had. */
bool device_writer_owes_rest(struct device_writer *writer);
