#include <stdlib.h>

#include "base/memory.h"
#include "transport/device/io/bytes.h"
#include "transport/device/io/host.h"
#include "transport/device/modbus/carrier.h"

/* Some devices ignore what they are sent just after a connect, so another connect never helps. */
#define WAKING_NS (500 * NS_PER_MS)

struct tcp {
    struct host host;
    int fd;
    uint16_t transaction;
    int ignored;          /* the requests just before this one that it has not answered */
    int64_t waking_until; /* 0 once it has answered */
};

static void *open_tcp(const struct device_config *config, struct error *error)
{
    (void)error;
    struct tcp *tcp = allocate(1, sizeof *tcp);
    *tcp = (struct tcp){.host.endpoint = &config->endpoint, .fd = -1};
    return tcp;
}

static void close_tcp(void *state)
{
    struct tcp *tcp = state;
    descriptor_drop(&tcp->fd);
    host_close(&tcp->host);
    free(tcp);
}

static bool is_connected(const void *state)
{
    return ((const struct tcp *)state)->fd >= 0;
}

static bool connect_tcp(void *state, struct modbus_caller *caller, struct error *error)
{
    struct tcp *tcp = state;
    tcp->fd = host_connect(&tcp->host, &caller->waiter, SOCK_STREAM, tcp->host.endpoint->port,
                           caller->config->timeout, error);
    tcp->ignored = 0;
    tcp->waking_until = clock_now() + WAKING_NS;
    return tcp->fd >= 0;
}

static bool send_request(struct tcp *tcp, struct modbus_caller *caller, const struct pdu *request,
                         int64_t deadline)
{
    uint8_t frame[MBAP_SIZE + sizeof request->bytes];
    uint8_t *at = put_u16(put_u16(put_u16(frame, ++tcp->transaction), 0), request->size + 1);
    *at++ = (uint8_t)caller->config->unit;
    memcpy(at, request->bytes, request->size);
    return waiter_write(&caller->waiter, tcp->fd, frame, MBAP_SIZE + request->size, deadline);
}

/* Skips the replies that a waking device gives after all. Gives the header bytes that came. */
static size_t read_header(struct tcp *tcp, struct waiter *waiter, uint8_t header[MBAP_SIZE],
                          int64_t deadline)
{
    for (;;) {
        size_t count = waiter_read(waiter, tcp->fd, header, MBAP_SIZE, deadline);
        if (count < MBAP_SIZE)
            return count;
        uint16_t age = tcp->transaction - get_u16(header);
        size_t size = get_u16(header + 4) - (size_t)1;
        uint8_t late[MODBUS_MAX_PDU_LENGTH];
        if (age == 0 || age > tcp->ignored || size > sizeof late)
            return count;
        tcp->ignored = age - 1;
        if (waiter_read(waiter, tcp->fd, late, size, deadline) < size)
            return 1;
    }
}

static enum device_outcome fail(const struct modbus_caller *caller, struct error *error)
{
    host_explain(errno, "whole reply", caller->config->timeout, error);
    return DEVICE_LOST;
}

static enum device_outcome converse(struct tcp *tcp, struct modbus_caller *caller,
                                    const struct pdu *request, struct pdu *reply,
                                    struct error *error)
{
    const struct device_config *config = caller->config;
    int64_t deadline = clock_now() + to_ns(config->timeout);
    if (!send_request(tcp, caller, request, deadline))
        return fail(caller, error);
    uint8_t header[MBAP_SIZE];
    size_t count = read_header(tcp, &caller->waiter, header, deadline);
    if (count == 0 && errno == ETIMEDOUT && deadline < tcp->waking_until) {
        fail(caller, error);
        tcp->ignored++;
        return DEVICE_REFUSED;
    }
    if (count < MBAP_SIZE)
        return fail(caller, error);

    tcp->waking_until = tcp->ignored = 0;
    size_t size = mbap_check(header, tcp->transaction, config->any_unit ? ANY_UNIT : config->unit,
                             request, error);
    if (size == 0)
        return DEVICE_LOST;
    if (waiter_read(&caller->waiter, tcp->fd, reply->bytes, size, deadline) < size)
        return fail(caller, error);
    reply->size = (int)size;
    return pdu_check_reply(request, reply, error);
}

static enum device_outcome transact(void *state, struct modbus_caller *caller,
                                    const struct pdu *request, struct pdu *reply,
                                    struct error *error)
{
    struct tcp *tcp = state;
    enum device_outcome outcome = converse(tcp, caller, request, reply, error);
    /* Where the next reply starts is unknown, and a setpoint may be waiting to be sent. */
    if (outcome == DEVICE_LOST)
        descriptor_drop(&tcp->fd);
    return outcome;
}

const struct carrier tcp_carrier = {open_tcp, close_tcp, is_connected, connect_tcp, transact};
