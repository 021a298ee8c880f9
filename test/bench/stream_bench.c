/* Plays an RDT sensor on loopback, and watches what the daemon makes of its records. */
#include <admit.h>
#include <arpa/inet.h>
#include <stdio.h>
#include <sys/prctl.h>

#include "bench/series.h"
#include "transport/device/io/bytes.h"
#include "transport/device/rdt/wire.h"

#define PATIENCE_SECONDS 10
#define STREAM_HZ 7000
#define COUNTS_PER_NEWTON 1e6

struct sensor {
    int fd;
    uint32_t sequence;
    struct admit *daemon;
    int force_signal;
};

static int checked(int result, const char *what)
{
    if (result < 0)
        give_up("%s: %m; libadmit: %s", what, admit_error());
    return result;
}

static int open_socket(int port, bool listens)
{
    struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};
    const struct sockaddr *any = (const struct sockaddr *)&address;
    int fd = checked(socket(AF_INET, SOCK_DGRAM, 0), "socket");
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = PATIENCE_SECONDS},
               sizeof(struct timeval));
    checked(listens ? bind(fd, any, sizeof address) : connect(fd, any, sizeof address), "port");
    return fd;
}

/* Its next datagram is left in the socket. */
static void await_peer(int fd)
{
    struct sockaddr_in peer;
    socklen_t size = sizeof peer;
    checked((int)recvfrom(fd, NULL, 0, MSG_PEEK, (struct sockaddr *)&peer, &size), "no peer");
    checked(connect(fd, (struct sockaddr *)&peer, size), "connect");
}

/* The count of fx is the record's number, so the daemon's force tells which one it has used. */
static void send_record(struct sensor *sensor)
{
    uint8_t record[RDT_RECORD_SIZE] = {0};
    sensor->sequence++;
    put_u32(put_u32(put_u32(put_u32(record, sensor->sequence), sensor->sequence), 0),
            sensor->sequence);
    checked((int)send(sensor->fd, record, sizeof record, 0), "send");
}

static uint32_t record_in_use(const struct sensor *sensor)
{
    return (uint32_t)lround(admit_get(sensor->daemon, sensor->force_signal) * COUNTS_PER_NEWTON);
}

static void serve_echo(int port)
{
    int fd = open_socket(port, true);
    uint8_t record[RDT_RECORD_SIZE];
    puts("ready");
    fflush(stdout);
    await_peer(fd);
    while (recv(fd, record, sizeof record, 0) > 0)
        send(fd, record, sizeof record, 0);
}

static void await_echo(void *context, int number)
{
    (void)number;
    struct sensor *sensor = context;
    uint8_t record[RDT_RECORD_SIZE];
    send_record(sensor);
    checked((int)recv(sensor->fd, record, sizeof record, 0), "no echo");
}

static void await_setpoint(void *context, int number)
{
    (void)number;
    struct sensor *sensor = context;
    send_record(sensor);
    while (record_in_use(sensor) != sensor->sequence)
        checked(admit_wait(sensor->daemon, PATIENCE_SECONDS), "no tick");
}

static void start_stream(struct sensor *sensor, int port, const char *runtime_dir)
{
    sensor->fd = open_socket(port, true);
    sensor->daemon = admit_open(runtime_dir);
    sensor->force_signal = checked(
        sensor->daemon ? admit_signal(sensor->daemon, "x/admittance/measuredTorque") : -1, "open");
    await_peer(sensor->fd);
    for (int i = 0; record_in_use(sensor) == 0; i++) {
        send_record(sensor);
        sleep_for(NS_PER_MS);
        checked(i < 1000 * PATIENCE_SECONDS ? admit_read(sensor->daemon) : -1, "no force");
    }
}

/*
 * For each tick, when it is first seen: the records that were sent after its own, in the stream's
 * time. By the wall clock, a stall of this program would count as the daemon's lag.
 */
static void stream(struct sensor *sensor, int count)
{
    struct series lags = series_create(count, "lag");
    int64_t start = clock_now();
    uint64_t seen = 0;
    prctl(PR_SET_TIMERSLACK, 1);
    for (int i = 0; i < count; i++) {
        sleep_until(start + i * NS_PER_S / STREAM_HZ);
        checked(admit_read(sensor->daemon), "read");
        if (admit_tick(sensor->daemon) != seen)
            series_add(&lags, (sensor->sequence - record_in_use(sensor)) * NS_PER_S / STREAM_HZ);
        seen = admit_tick(sensor->daemon);
        send_record(sensor);
    }
    series_finish(&lags);
}

/* A restless hand on all six values, until the daemon has gone. */
static void push(int port)
{
    int fd = open_socket(port, true);
    puts("ready");
    fflush(stdout);
    await_peer(fd);
    int64_t start = clock_now();
    for (uint32_t number = 1;; number++) {
        uint8_t record[RDT_RECORD_SIZE],
            *next = put_u32(put_u32(put_u32(record, number), number), 0);
        for (int axis = 0; axis < 6; axis++) {
            double value = hand_force(axis, (double)number / STREAM_HZ) * (axis < 3 ? 1 : 0.05);
            next = put_u32(next, (uint32_t)lround(value * COUNTS_PER_NEWTON));
        }
        sleep_until(start + number * NS_PER_S / STREAM_HZ);
        if (send(fd, record, sizeof record, 0) < 0)
            return;
    }
}

int main(int word_count, char **words)
{
    struct sensor sensor = {0};
    const char *mode = word_count > 1 ? words[1] : "";
    if (word_count == 3 && strcmp(mode, "serve") == 0) {
        serve_echo(whole_number(words[2]));
    } else if (word_count == 3 && strcmp(mode, "push") == 0) {
        push(whole_number(words[2]));
    } else if (word_count == 4 && strcmp(mode, "echo") == 0) {
        sensor.fd = open_socket(whole_number(words[2]), false);
        time_round_trips(whole_number(words[3]), await_echo, &sensor);
    } else if (word_count == 5 && (strcmp(mode, "trip") == 0 || strcmp(mode, "stream") == 0)) {
        start_stream(&sensor, whole_number(words[2]), words[4]);
        if (strcmp(mode, "trip") == 0)
            time_round_trips(whole_number(words[3]), await_setpoint, &sensor);
        else
            stream(&sensor, whole_number(words[3]));
        if (!admit_get(sensor.daemon, admit_signal(sensor.daemon, "x/running")))
            give_up("the axis is not running");
        admit_close(sensor.daemon);
    } else {
        give_up(
            "Usage: stream_bench serve|push PORT | echo PORT COUNT | trip|stream PORT COUNT DIR");
    }
}
