/* ATI's Net F/T and Ethernet Axia, and OnRobot's compute box: records streamed over UDP. */
#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/memory.h"
#include "schema/units.h"
#include "transport/device/change_watch.h"
#include "transport/device/io/host.h"
#include "transport/device/rdt/wire.h"

#define BATCH 16
/* Bounds one read, so that a flood cannot keep the tick from the readings. */
#define MOST_BATCHES 1024
#define SOCKET_BUFFER_BYTES (1 << 20)
#define ONROBOT_COMMAND_GAP_NS (5 * NS_PER_MS)
#define LEAST_QUERY_SECONDS 0.5

struct rdt {
    const struct device_config *config;
    struct waiter waiter;
    struct host host;
    int fd;
    struct rdt_calibration calibration;
    struct rdt_stream stream;
    bool has_streamed, checks_reboot;
    uint32_t last_sample; /* of the stream before */
    struct change_watch changes;
    struct stream_facts facts;

    struct mmsghdr messages[BATCH];
    struct iovec vectors[BATCH];
    uint8_t datagrams[BATCH][RDT_LARGEST_DATAGRAM + 1]; /* so that a longer one shows as odd */
};

static void *open_rdt(const struct device_config *config, struct error *error)
{
    struct rdt *rdt = allocate(1, sizeof *rdt);
    rdt->config = config;
    rdt->host.endpoint = &config->endpoint;
    rdt->fd = -1;
    for (int i = 0; i < BATCH; i++) {
        rdt->vectors[i] = (struct iovec){rdt->datagrams[i], sizeof rdt->datagrams[i]};
        rdt->messages[i].msg_hdr = (struct msghdr){.msg_iov = &rdt->vectors[i], .msg_iovlen = 1};
    }
    if (waiter_open(&rdt->waiter, error))
        return rdt;
    free(rdt);
    return NULL;
}

static bool command(const struct rdt *rdt, enum rdt_command command, uint32_t argument)
{
    uint8_t request[RDT_REQUEST_SIZE];
    rdt_request(request, command, argument);
    return send(rdt->fd, request, sizeof request, 0) >= 0;
}

static void close_rdt(void *device)
{
    struct rdt *rdt = device;
    if (rdt->fd >= 0)
        command(rdt, RDT_STOP, 0);
    descriptor_drop(&rdt->fd);
    host_close(&rdt->host);
    waiter_close(&rdt->waiter);
    free(rdt);
}

static void cut_rdt(void *device)
{
    waiter_cut(&((struct rdt *)device)->waiter);
}

static bool query_calibration(struct rdt *rdt, int port, struct error *error)
{
    double timeout = greater(rdt->config->timeout, LEAST_QUERY_SECONDS);
    int fd = host_connect(&rdt->host, &rdt->waiter, SOCK_STREAM, port, timeout, error);
    if (fd < 0)
        return false;
    int64_t deadline = clock_now() + to_ns(timeout);
    uint8_t reply[RDT_CALIBRATION_SIZE];
    bool has_reply =
        waiter_write(&rdt->waiter, fd, rdt_calibration_query, RDT_QUERY_SIZE, deadline) &&
        waiter_read(&rdt->waiter, fd, reply, sizeof reply, deadline) == sizeof reply;
    if (!has_reply)
        host_explain(errno, "whole reply", timeout, error);
    descriptor_drop(&fd);
    return has_reply && rdt_parse_calibration(reply, rdt->config->driver == DRIVER_ONROBOT_RDT,
                                              &rdt->calibration, error);
}

/* At every connect: the sensor may have been exchanged, or set to other units. */
static bool calibrate(struct rdt *rdt, struct error *error)
{
    const struct device_config *config = rdt->config;
    int port = given_or(config->calibration_port, DEFAULT_CALIBRATION_PORT);
    bool is_given = !isnan(config->counts_per_force);
    struct error cause;
    rdt->calibration =
        (struct rdt_calibration){config->counts_per_force, config->counts_per_torque};
    if (!is_given && !query_calibration(rdt, port, &cause))
        return FAIL(error,
                    "asking for its calibration on TCP port %d: %s; check the address and the "
                    "cable, or give countsPerForce and countsPerTorque",
                    port, cause.text);
    snprintf(rdt->facts.identity, sizeof rdt->facts.identity,
             "%.8g counts for 1 N and %.8g for 1 N m, as %s", rdt->calibration.counts_per_force,
             rdt->calibration.counts_per_torque, is_given ? "configured" : "it reports");
    return true;
}

static bool set_up(struct rdt *rdt, enum rdt_command setting, uint32_t value)
{
    return command(rdt, setting, value) && waiter_pause(&rdt->waiter, ONROBOT_COMMAND_GAP_NS);
}

static void explain_socket(const struct rdt *rdt, struct error *error)
{
    if (errno == ECONNREFUSED)
        error_set(error,
                  "nothing listens on its UDP port %d; RDT may be switched off on its web page",
                  rdt->config->endpoint.port);
    else
        error_set(error, "its stream has failed: %m");
}

/* A new socket has a new port, which keeps the records of an earlier stream out. */
static bool connect_rdt(void *device, struct error *error)
{
    struct rdt *rdt = device;
    const struct device_config *config = rdt->config;
    if (!calibrate(rdt, error))
        return false;
    descriptor_drop(&rdt->fd);
    rdt->fd = host_connect(&rdt->host, &rdt->waiter, SOCK_DGRAM, config->endpoint.port,
                           config->timeout, error);
    if (rdt->fd < 0)
        return false;
    setsockopt(rdt->fd, SOL_SOCKET, SO_RCVBUF, &(int){SOCKET_BUFFER_BYTES}, sizeof(int));
    rdt->stream = (struct rdt_stream){.is_onrobot = config->driver == DRIVER_ONROBOT_RDT};
    rdt->changes = (struct change_watch){0};
    rdt->checks_reboot = rdt->has_streamed;
    if ((config->filter == UNSET || set_up(rdt, ONROBOT_FILTER, config->filter)) &&
        (isnan(config->rate) || set_up(rdt, ONROBOT_PERIOD, lround(1000 / config->rate))) &&
        command(rdt, RDT_START, 0))
        return true;
    explain_socket(rdt, error);
    return false;
}

static bool drain(struct rdt *rdt)
{
    int count = BATCH;
    for (int batch = 0; count == BATCH && batch < MOST_BATCHES; batch++) {
        if ((count = recvmmsg(rdt->fd, rdt->messages, BATCH, 0, NULL)) < 0)
            return errno == EAGAIN;
        for (int i = 0; i < count; i++)
            rdt_take_datagram(&rdt->stream, rdt->datagrams[i], rdt->messages[i].msg_len);
        rdt->facts.backlog += count;
    }
    return true;
}

static void explain_silence(const struct rdt *rdt, struct error *error)
{
    const struct rdt_stream *stream = &rdt->stream;
    struct duration_text timeout = duration_format(rdt->config->timeout);
    if (stream->news.repeats > 1) /* one may be the network's */
        error_set(error, "its reading is frozen: the sample sequence has stood still for %s",
                  timeout.text);
    else if (stream->news.odd_size)
        error_set(error, "it sends datagrams of %zu bytes, which are not RDT records",
                  stream->news.odd_size);
    else if (stream->has_record)
        error_set(error,
                  "its stream has been silent for %s; another client may have taken it, the "
                  "cable or the power may be off, or its rate too low for that timeout",
                  timeout.text);
    else
        error_set(error,
                  "it is silent: no record came within %s of the start; check the address, the "
                  "firewall, and that RDT is switched on",
                  timeout.text);
}

static bool await_news(struct rdt *rdt, struct error *error)
{
    struct rdt_news *news = &rdt->stream.news;
    int64_t deadline = clock_now() + to_ns(rdt->config->timeout);
    *news = (struct rdt_news){0};
    rdt->facts.backlog = 0;
    while (waiter_await(&rdt->waiter, rdt->fd, POLLIN, deadline) && drain(rdt)) {
        if (news->readings || news->bad_status || news->has_rebooted)
            return true;
        errno = ETIMEDOUT;
        if (clock_now() > deadline)
            break;
    }
    if (errno == ETIMEDOUT)
        explain_silence(rdt, error);
    else
        explain_socket(rdt, error);
    if (!rdt->stream.has_record && !atomic_load(&rdt->waiter.is_cut))
        host_doubt_address(&rdt->host);
    return false;
}

#define REBOOTED "it has restarted, so a zero that was set in it may be gone; tare again"

static void note_sample(struct rdt *rdt)
{
    uint32_t sample = rdt->stream.newest.sample;
    bool rebooted_unseen = rdt->checks_reboot && rdt_sample_has_restarted(rdt->last_sample, sample);
    if (rebooted_unseen)
        log_message(LEVEL_WARNING, "device %s: " REBOOTED, rdt->config->name);
    rdt->facts.possible_zeroings += rebooted_unseen || rdt->stream.news.has_rebooted;
    rdt->checks_reboot = false;
    rdt->has_streamed = true;
    rdt->last_sample = sample;
}

static enum device_outcome read_rdt(void *device, double *values, struct error *error)
{
    struct rdt *rdt = device;
    const struct rdt_news *news = &rdt->stream.news;
    const struct rdt_record *newest = &rdt->stream.newest;
    if (!await_news(rdt, error))
        return DEVICE_LOST;
    note_sample(rdt);
    rdt->facts.readings += news->readings;
    rdt->facts.lost += news->lost;
    if (news->has_rebooted) {
        error_set(error, REBOOTED);
        return DEVICE_LOST;
    }

    enum device_outcome outcome =
        change_watch_judge(&rdt->changes, rdt->config, newest->counts, error);
    if (news->bad_status) {
        rdt_explain_status(news->bad_status, rdt->stream.is_onrobot, error);
        outcome = DEVICE_ALARM;
    }
    for (int i = 0; i < WRENCH_VALUES; i++) {
        double unit =
            i < 3 ? rdt->calibration.counts_per_force : rdt->calibration.counts_per_torque;
        values[i] = outcome == DEVICE_ALARM ? NAN : newest->counts[i] / unit;
    }
    values[RDT_VALUE_STATUS] = news->bad_status ?: newest->status;
    return outcome;
}

static const struct stream_facts *facts_of(void *device)
{
    return &((struct rdt *)device)->facts;
}

const struct device_driver rdt_driver = {.open = open_rdt,
                                         .close = close_rdt,
                                         .cut = cut_rdt,
                                         .connect = connect_rdt,
                                         .read = read_rdt,
                                         .facts = facts_of};
