/* Chooses what a device is sent: fresh signals only, and positions only through a gate. */
#pragma once

#include "base/log.h"
#include "rt/exchange.h"
#include "transport/device/driver.h"
#include "transport/device/gate.h"

/* The device's thread's, but for `is_cut`. */
struct device_writer {
    struct device_outbox outbox; /* first, so that its refresh finds the writer */
    const struct device_config *config;
    struct exchange *exchange;
    int device;
    _Atomic bool is_cut; /* ends a wait for the tick */
    bool delivered_rest; /* the device has the values at which the daemon stops */

    unit_mask units;         /* all that the write list names */
    uint64_t status_entries; /* those that are written for a waiting unit too */
    uint64_t position_entries;
    unit_mask valid_units, open_units; /* as the board has them, and as this device is told */
    unit_mask delivered_units;         /* whose setpoints the device has had on this connection */
    struct gate gates[MAX_UNITS];
    struct gate_lane lanes[MAX_DEVICE_VALUES];

    int64_t began_at;            /* of this poll */
    double interval, last_taken; /* seconds between two polls: usually, and last time */
    bool follows_pause;

    /* The tick last seen on the board, when that was, and a time before it was posted. */
    uint64_t seen_tick;
    int64_t seen_at, posted_after;

    struct board_view view;
    struct log_limit saturation_limit;
};

void device_writer_init(struct device_writer *writer, struct exchange *exchange, int device);
void device_writer_free(struct device_writer *writer);

/* Starts a poll. True if the device should be asked where it is before it is written to. */
bool device_writer_begin(struct device_writer *writer, bool has_reconnected);

enum device_outcome device_writer_send(struct device_writer *writer,
                                       const struct device_driver *driver, void *handle,
                                       struct error *error);

/* Whether the device is being sent a way to a setpoint that is further on. */
bool device_writer_catches_up(const struct device_writer *writer);

/* Whether the daemon has come to rest at setpoints that the device has not had. */
bool device_writer_owes_rest(struct device_writer *writer);
