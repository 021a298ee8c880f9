#include "transport/device/session.h"

#define WARNING_SECONDS 60
/* After this many, writing comes first again, so that a drive whose reads hang is told to stop. */
#define MOST_LOST_READS 2

bool device_session_open(struct device_session *session, struct exchange *exchange, int device,
                         const struct device_driver *driver, struct error *error)
{
    memset(session, 0, sizeof *session);
    device_writer_init(&session->writer, exchange, device);
    session->driver = driver;
    session->handle = driver->open(session->writer.config, error);
    if (!session->handle)
        device_writer_free(&session->writer);
    return session->handle;
}

void device_session_close(struct device_session *session)
{
    session->driver->close(session->handle);
    device_writer_free(&session->writer);
}

void device_session_cut(struct device_session *session)
{
    atomic_store(&session->writer.is_cut, true);
    session->driver->cut(session->handle);
}

/* Changes all of the values, or none. */
static enum device_outcome read_values(struct device_session *session, struct error *error)
{
    const struct device_config *config = session->writer.config;
    double values[MAX_DEVICE_VALUES];
    enum device_outcome outcome = session->driver->read(session->handle, values, error);
    session->lost_reads =
        outcome == DEVICE_LOST ? session->lost_reads + (session->lost_reads < MOST_LOST_READS) : 0;
    if (outcome != DEVICE_DONE)
        return outcome;
    for (int i = 0; i < config->reads.count; i++) {
        session->inputs.value[i] = values[i];
        if (!isfinite(values[i]))
            log_limited(&session->number_limit, WARNING_SECONDS, LEVEL_WARNING,
                        "device %s: %s is not a finite number; an axis that takes its force from "
                        "it counts the device as silent",
                        config->name, register_at(&config->reads, i)->name);
    }
    session->inputs.has_values = true;
    drives_report(&session->writer.exchange->drives, session->writer.device, values);
    return DEVICE_DONE;
}

/* While setpoints flow they go first, so that a ramp to rest reaches a drive whose reads fail. */
static enum device_outcome exchange_values(struct device_session *session, bool reads_first,
                                           struct error *error)
{
    enum device_outcome read = reads_first ? read_values(session, error) : DEVICE_DONE;
    if (read == DEVICE_LOST)
        return read;
    enum device_outcome written =
        device_writer_send(&session->writer, session->driver, session->handle, error);
    if (written == DEVICE_LOST)
        return written;
    if (!reads_first)
        read = read_values(session, error);
    if (read != DEVICE_DONE)
        return read;
    session->inputs.good_polls += written == DEVICE_DONE;
    triple_buffer_publish(&session->writer.exchange->devices[session->writer.device],
                          &session->inputs);
    return written;
}

enum device_outcome device_session_poll(struct device_session *session, struct error *error)
{
    bool reconnects = !session->is_connected;
    if (reconnects && !session->driver->connect(session->handle, error))
        return DEVICE_LOST;
    bool reads_first =
        device_writer_begin(&session->writer, reconnects) && session->lost_reads < MOST_LOST_READS;
    enum device_outcome outcome = exchange_values(session, reads_first, error);
    session->is_connected = outcome != DEVICE_LOST;
    return outcome;
}
