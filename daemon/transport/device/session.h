/* One device's polls, whatever its driver. All but the cut belongs to the device's thread. */
#pragma once

#include "transport/device/writer.h"

struct device_session {
    const struct device_driver *driver;
    void *handle;
    bool is_connected;
    int lost_reads; /* in a row */
    struct device_inputs inputs;
    struct device_writer writer;
    struct log_limit number_limit;
};

/* For device number `device` of the exchange's configuration. */
bool device_session_open(struct device_session *session, struct exchange *exchange, int device,
                         const struct device_driver *driver, struct error *error);
void device_session_close(struct device_session *session);

/* From any thread: the poll in progress and all later ones fail at once. */
void device_session_cut(struct device_session *session);

/* Connects if it has to, writes, reads, and hands the values to the tick. */
enum device_outcome device_session_poll(struct device_session *session, struct error *error);
