/* Robotiq's FT 300 and FT 300-S, which stream at 100 Hz over RS-485. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "schema/units.h"
#include "transport/device/change_watch.h"
#include "transport/device/io/serial.h"
#include "transport/device/robotiq/wire.h"

#define STOP_BYTES 50
#define MOST_STOPS 10
#define QUIET_NS (80 * NS_PER_MS)
#define SETTLE_NS (100 * NS_PER_MS)
#define IDENTIFY_PATIENCE_NS (200 * NS_PER_MS)
#define START_PATIENCE_SECONDS 1.0
#define MOST_READS 64

static const struct serial_format format = {19200, PARITY_NONE, 1};
/* Modbus RTU for unit 9: read register 500, and write 0x0200 to register 410. */
static const uint8_t identify[] = {0x09, 0x03, 0x01, 0xf4, 0x00, 0x01, 0xc5, 0x4c};
static const uint8_t start[] = {0x09, 0x10, 0x01, 0x9a, 0x00, 0x01, 0x02, 0x02, 0x00, 0xcd, 0xca};

struct robotiq {
    const struct device_config *config;
    struct waiter waiter;
    int fd;
    struct robotiq_stream stream;
    struct change_watch changes;
    struct stream_facts facts;
};

static void *open_robotiq(const struct device_config *config, struct error *error)
{
    struct robotiq *sensor = allocate(1, sizeof *sensor);
    *sensor = (struct robotiq){.config = config, .fd = -1};
    if (waiter_open(&sensor->waiter, error))
        return sensor;
    free(sensor);
    return NULL;
}

/* The stream is left running. It harms nobody, and every program stops it before it starts. */
static void close_robotiq(void *device)
{
    struct robotiq *sensor = device;
    descriptor_drop(&sensor->fd);
    waiter_close(&sensor->waiter);
    free(sensor);
}

static void cut_robotiq(void *device)
{
    waiter_cut(&((struct robotiq *)device)->waiter);
}

static bool say(struct robotiq *sensor, const uint8_t *bytes, size_t size)
{
    return waiter_write(&sensor->waiter, sensor->fd, bytes, size, clock_now() + NS_PER_S);
}

/* The stream fills most of a half-duplex line, so one stop may not get through. Sets errno. */
static bool stop_stream(struct robotiq *sensor)
{
    uint8_t stop[STOP_BYTES];
    memset(stop, 0xff, sizeof stop);
    int64_t sending = serial_time_ns(format, STOP_BYTES);
    for (int attempt = 0; attempt < MOST_STOPS; attempt++) {
        if (!say(sensor, stop, sizeof stop))
            return false;
        if (serial_await_quiet(&sensor->waiter, sensor->fd, sending + QUIET_NS,
                               clock_now() + sending + QUIET_NS))
            return true;
        if (errno != ETIMEDOUT)
            return false;
    }
    return false;
}

/* The start is a write, which is kept from a device that says it is something else. */
static bool may_be_sensor(struct robotiq *sensor)
{
    uint8_t reply[7];
    bool has_reply = say(sensor, identify, sizeof identify) &&
                     waiter_read(&sensor->waiter, sensor->fd, reply, sizeof reply,
                                 clock_now() + IDENTIFY_PATIENCE_NS) == sizeof reply &&
                     robotiq_crc_holds(reply, sizeof reply);
    return !has_reply || reply[3] == 'F' || reply[4] == 'F';
}

static bool fail_port(struct error *error)
{
    serial_explain(errno, error);
    return false;
}

static bool restart_stream(struct robotiq *sensor, struct error *error)
{
    /* One that will not stop is sending something already, which the next read judges. */
    if (!stop_stream(sensor))
        return errno == ETIMEDOUT || fail_port(error);
    waiter_pause(&sensor->waiter, SETTLE_NS);
    if (!may_be_sensor(sensor))
        return FAIL(error, "unit 9 on this line is not a Robotiq force sensor");
    return (waiter_pause(&sensor->waiter, serial_time_ns(format, sizeof identify)) &&
            say(sensor, start, sizeof start)) ||
           fail_port(error);
}

static bool connect_robotiq(void *device, struct error *error)
{
    struct robotiq *sensor = device;
    sensor->stream = (struct robotiq_stream){0};
    sensor->changes = (struct change_watch){0};
    if ((sensor->fd = serial_open(sensor->config->address, format, error)) >= 0 &&
        restart_stream(sensor, error))
        return true;
    descriptor_drop(&sensor->fd);
    return false;
}

/* Waits for bytes, and takes all that there are. */
static bool drain(struct robotiq *sensor, int64_t deadline)
{
    uint8_t bytes[1024];
    ssize_t count = sizeof bytes;
    for (int i = 0; count == sizeof bytes && i < MOST_READS; i++) {
        count =
            waiter_read_some(&sensor->waiter, sensor->fd, bytes, sizeof bytes, i ? 0 : deadline);
        if (count < 0)
            return i > 0 && errno == ETIMEDOUT;
        robotiq_take_bytes(&sensor->stream, bytes, count);
    }
    return true;
}

static bool await_frame(struct robotiq *sensor, struct error *error)
{
    struct robotiq_stream *stream = &sensor->stream;
    double timeout =
        greater(sensor->config->timeout, stream->has_frame ? 0 : START_PATIENCE_SECONDS);
    int64_t deadline = clock_now() + to_ns(timeout);
    stream->news = (struct robotiq_news){0};
    while (drain(sensor, deadline)) {
        if (stream->news.frames)
            return true;
        errno = ETIMEDOUT;
        if (clock_now() > deadline)
            break;
    }
    if (errno != ETIMEDOUT)
        return fail_port(error);
    if (stream->news.bytes >= 2 * (uint64_t)ROBOTIQ_FRAME_SIZE)
        return FAIL(error, "bytes come, but no frame has had a good CRC for %s; check the wiring",
                    duration_format(timeout).text);
    return FAIL(error, "it has been silent for %s; check its power, and the wiring of A and B",
                duration_format(timeout).text);
}

static enum device_outcome read_robotiq(void *device, double *values, struct error *error)
{
    struct robotiq *sensor = device;
    const struct robotiq_stream *stream = &sensor->stream;
    if (!await_frame(sensor, error)) {
        /* An adapter that is held open returns under another name. */
        descriptor_drop(&sensor->fd);
        return DEVICE_LOST;
    }
    sensor->facts.readings += stream->news.frames;
    sensor->facts.lost += stream->news.lost;
    sensor->facts.backlog = (int)stream->news.frames;

    enum device_outcome outcome =
        change_watch_judge(&sensor->changes, sensor->config, stream->counts, error);
    if (stream->news.saturated) {
        int index = __builtin_ctz(stream->news.saturated);
        error_set(error, "the sensor is saturated: %s is beyond its range of %s",
                  register_at(&sensor->config->reads, index)->name, index < 3 ? "300 N" : "30 N m");
        outcome = DEVICE_ALARM;
    }
    for (int i = 0; i < WRENCH_VALUES; i++) {
        double unit = i < 3 ? ROBOTIQ_COUNTS_PER_FORCE : ROBOTIQ_COUNTS_PER_TORQUE;
        values[i] = outcome == DEVICE_ALARM ? NAN : stream->counts[i] / unit;
    }
    return outcome;
}

static const struct stream_facts *facts_of(void *device)
{
    return &((struct robotiq *)device)->facts;
}

const struct device_driver robotiq_driver = {.open = open_robotiq,
                                             .close = close_robotiq,
                                             .cut = cut_robotiq,
                                             .connect = connect_robotiq,
                                             .read = read_robotiq,
                                             .facts = facts_of};
