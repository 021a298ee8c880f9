#include "transport/device/session.h"

#include "base/clock.h"

#define WARNING_SECONDS 60
/* After this many, writing comes first again, so that a drive whose reads hang is told to stop. */
#define MOST_LOST_READS 2
/* A device whose clock is this much faster than ours still gets a tick for every reading. */
#define CLOCK_TOLERANCE 1e-3

bool device_session_open(struct device_session *session, struct exchange *exchange, int device,
                         const struct device_driver *driver, struct error *error)
{
    memset(session, 0, sizeof *session);
    if (!device_reader_open(&session->reader, config_device(exchange->config, device), driver,
                            error))
        return false;
    device_writer_init(&session->writer, exchange, device);
    return true;
}

void device_session_close(struct device_session *session)
{
    session->reader.driver->close(session->reader.handle);
    device_writer_free(&session->writer);
}

void device_session_cut(struct device_session *session)
{
    atomic_store(&session->writer.is_cut, true);
    session->reader.driver->cut(session->reader.handle);
}

static void note(struct device_session *session, enum device_outcome outcome,
                 const struct error *error)
{
    device_reader_note(&session->reader, outcome, error,
                       &session->writer.exchange->device_health[session->writer.device]);
}

static void publish(struct device_session *session)
{
    exchange_publish_device(session->writer.exchange, session->writer.device, &session->inputs);
}

static void take_values(struct device_session *session)
{
    const struct device_reader *reader = &session->reader;
    memcpy(session->inputs.value, reader->values, reader->config->reads.count * sizeof(double));
    drives_report(&session->writer.exchange->drives, session->writer.device, reader->values);
}

static bool begin_writing(struct device_session *session)
{
    bool wants_report = device_writer_begin(&session->writer, session->has_reconnected);
    session->has_reconnected = false;
    return wants_report;
}

static enum device_outcome send_values(struct device_session *session, struct error *error)
{
    return device_writer_send(&session->writer, session->reader.driver, session->reader.handle,
                              error);
}

/* A device that is polled. */

static enum device_outcome read_values(struct device_session *session, struct error *error)
{
    const struct device_config *config = session->reader.config;
    enum device_outcome outcome = device_reader_read(&session->reader, error);
    session->lost_reads =
        outcome == DEVICE_LOST ? session->lost_reads + (session->lost_reads < MOST_LOST_READS) : 0;
    if (outcome != DEVICE_DONE)
        return outcome;
    for (int i = 0; i < config->reads.count; i++)
        if (!isfinite(session->reader.values[i]))
            log_limited(&session->number_limit, WARNING_SECONDS, LEVEL_WARNING,
                        "device %s: %s is not a finite number; an axis or arm that takes its "
                        "force from it counts the device as silent",
                        config->name, register_at(&config->reads, i)->name);
    session->inputs.has_values = true;
    take_values(session);
    return DEVICE_DONE;
}

/* While setpoints flow they go first, so that a ramp to rest reaches a drive whose reads fail. */
static enum device_outcome exchange_values(struct device_session *session, struct error *error)
{
    bool reads_first = begin_writing(session) && session->lost_reads < MOST_LOST_READS;
    enum device_outcome read = reads_first ? read_values(session, error) : DEVICE_DONE;
    if (read == DEVICE_LOST)
        return read;
    enum device_outcome written = send_values(session, error);
    if (written == DEVICE_LOST)
        return written;
    if (!reads_first)
        read = read_values(session, error);
    if (read != DEVICE_DONE)
        return read;
    session->inputs.good_polls += written == DEVICE_DONE;
    publish(session);
    return written;
}

/* A device that streams. */

/* A stream that is faster than the period triggers a tick with only some of its readings. */
static bool is_time_to_pace(struct device_session *session)
{
    int64_t now = clock_now(), period = to_ns(session->writer.exchange->config->period);
    if (!session->reader.config->paces || now < session->next_pace_at)
        return false;
    if (session->next_pace_at < now - period)
        session->next_pace_at = now - period;
    session->next_pace_at += (int64_t)((double)period * (1 - CLOCK_TOLERANCE));
    return true;
}

/* The cause is noted first, so that whoever sees the fault finds it. */
static void raise_alarm(struct device_session *session, enum device_outcome outcome,
                        const struct error *cause)
{
    note(session, outcome, cause);
    session->inputs.alarms++;
    session->inputs.is_alarmed = true;
}

static enum device_outcome answer_reading(struct device_session *session, struct error *error)
{
    enum device_outcome read = device_reader_read(&session->reader, error);
    if (read != DEVICE_DONE && read != DEVICE_ALARM)
        return read;
    struct device_inputs *inputs = &session->inputs;
    bool is_written = session->reader.config->writes.count, paces = is_time_to_pace(session);
    if (is_written)
        begin_writing(session);
    take_values(session);
    inputs->has_values |= read == DEVICE_DONE;
    inputs->good_polls += read == DEVICE_DONE;
    inputs->is_behind =
        session->reader.stream->is_behind || device_writer_catches_up(&session->writer);
    inputs->zeroings = session->reader.stream->zeroings;
    inputs->possible_zeroings = session->reader.stream->possible_zeroings;
    inputs->is_alarmed = false;
    inputs->paces += paces;
    if (read == DEVICE_ALARM)
        raise_alarm(session, read, error);
    publish(session);
    if (!is_written)
        return read;

    if (paces)
        exchange_await_answer(session->writer.exchange, inputs->paces);
    struct error cause;
    enum device_outcome written = send_values(session, &cause);
    if (written <= read)
        return read;
    *error = cause;
    return written;
}

static enum device_outcome connect_and_poll(struct device_session *session, struct error *error)
{
    struct device_reader *reader = &session->reader;
    session->has_reconnected |= !session->is_connected;
    if (!session->is_connected && !reader->driver->connect(reader->handle, error))
        return DEVICE_LOST;
    return reader->stream ? answer_reading(session, error) : exchange_values(session, error);
}

enum device_outcome device_session_poll(struct device_session *session, struct error *error)
{
    struct device_reader *reader = &session->reader;
    if (reader->driver->take_turn && !reader->driver->take_turn(reader->handle))
        session->is_connected = false;
    enum device_outcome outcome = connect_and_poll(session, error);
    session->is_connected = outcome != DEVICE_LOST;
    if (reader->driver->end_turn)
        reader->driver->end_turn(reader->handle);

    /* A poll that is late may be ridden through, but a stream that breaks has left a gap. */
    if (reader->stream && outcome == DEVICE_LOST) {
        raise_alarm(session, outcome, error);
        publish(session);
    } else if (outcome != DEVICE_ALARM) {
        note(session, outcome, error);
    }
    return outcome;
}
