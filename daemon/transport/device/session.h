/* One device's polls, whatever its driver. All but the cut belongs to the device's thread. */
#pragma once

#include "transport/device/reader.h"
#include "transport/device/writer.h"

struct device_session {
    struct device_reader reader;
    struct device_writer writer;
    struct device_inputs inputs;
    bool is_connected;
    bool has_reconnected; /* and the writer has yet to hear of it */
    int lost_reads;       /* in a row */
    int64_t next_pace_at; /* CLOCK_MONOTONIC */
    struct log_limit number_limit;
};

/* For device number `device` of the exchange's configuration. */
bool device_session_open(struct device_session *session, struct exchange *exchange, int device,
                         const struct device_driver *driver, struct error *error);
void device_session_close(struct device_session *session);

/* From any thread: the poll in progress and all later ones fail at once. */
void device_session_cut(struct device_session *session);

/*
 * Connects if it has to, writes, reads, and hands the values to the tick. For a stream it waits for
 * a reading, hands that over, and then writes.
 */
enum device_outcome device_session_poll(struct device_session *session, struct error *error);
