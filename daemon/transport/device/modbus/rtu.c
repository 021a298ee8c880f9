/* Modbus RTU. libmodbus frames the messages and checks their CRC. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/select.h>
#include <unistd.h>

#include "base/memory.h"
#include "schema/units.h"
#include "transport/device/io/serial.h"
#include "transport/device/modbus/carrier.h"

#define FRAME_OVERHEAD 3 /* the unit id and the CRC */
#define GAP_BYTES 4
#define SHORTEST_GAP_NS (1750 * NS_PER_US)
/* libmodbus's wait for the rest of a frame cannot be cut, so it is kept this short. */
#define LONGEST_FRAME_DELAY_NS (250 * NS_PER_MS)

struct rtu {
    const char *path;
    struct serial_format format;
    modbus_t *modbus;
    /*
     * libmodbus uses select, and aborts on a descriptor past FD_SETSIZE, which is what a new one
     * gets while the server has many clients. So the port is moved to a number kept from the start.
     */
    int fd, placeholder;
    bool is_open;
    int64_t busy_at; /* when the line was last heard or used */
};

static void close_rtu(void *state)
{
    struct rtu *rtu = state;
    modbus_free(rtu->modbus);
    descriptor_drop(&rtu->fd);
    descriptor_drop(&rtu->placeholder);
    free(rtu);
}

static bool prepare(struct rtu *rtu, struct error *error)
{
    if ((rtu->placeholder = eventfd(0, EFD_CLOEXEC)) < 0 ||
        (rtu->fd = fcntl(rtu->placeholder, F_DUPFD_CLOEXEC, 0)) < 0)
        return FAIL(error, "cannot reserve a descriptor: %m");
    if (rtu->fd >= FD_SETSIZE)
        return FAIL(error, "no descriptor below %d is free", FD_SETSIZE);
    /* It is handed an open port, so it never applies a format of its own. */
    rtu->modbus = modbus_new_rtu(rtu->path, rtu->format.baud, 'N', 8, 1);
    /* Without a byte time-out, the response time-out covers the whole of a trickled reply. */
    return (rtu->modbus && modbus_set_socket(rtu->modbus, rtu->fd) == 0 &&
            modbus_set_byte_timeout(rtu->modbus, 0, 0) == 0) ||
           FAIL(error, "cannot create a Modbus client: %s", modbus_strerror(errno));
}

static void *open_rtu(const struct device_config *config, struct error *error)
{
    struct rtu *rtu = allocate(1, sizeof *rtu);
    *rtu = (struct rtu){.path = config->address, .format = serial_format_of(config), .fd = -1};
    if (prepare(rtu, error))
        return rtu;
    close_rtu(rtu);
    return NULL;
}

static bool is_connected(const void *state)
{
    return ((const struct rtu *)state)->is_open;
}

static bool connect_rtu(void *state, struct modbus_caller *caller, struct error *error)
{
    (void)caller;
    struct rtu *rtu = state;
    int fd = serial_open(rtu->path, rtu->format, error);
    rtu->is_open = fd >= 0 && (dup3(fd, rtu->fd, O_CLOEXEC) >= 0 ||
                               FAIL(error, "cannot keep the port open: %m"));
    rtu->busy_at = clock_now();
    descriptor_drop(&fd);
    return rtu->is_open;
}

static bool fail_port(struct rtu *rtu, struct error *error)
{
    serial_explain(errno, error);
    if (errno != ECANCELED) {
        dup3(rtu->placeholder, rtu->fd, O_CLOEXEC);
        rtu->is_open = false;
    }
    return false;
}

/* Silence is what marks a frame's start. Whatever has come since the last reply is not for us. */
static bool await_gap(struct rtu *rtu, struct modbus_caller *caller, struct error *error)
{
    int64_t gap = serial_time_ns(rtu->format, GAP_BYTES);
    gap = gap > SHORTEST_GAP_NS ? gap : SHORTEST_GAP_NS;
    bool is_quiet = waiter_await(&caller->waiter, rtu->fd, POLLIN, rtu->busy_at + gap)
                        ? serial_await_quiet(&caller->waiter, rtu->fd, gap,
                                             clock_now() + to_ns(caller->config->timeout))
                        : errno == ETIMEDOUT;
    if (is_quiet)
        return true;
    return errno == ETIMEDOUT
               ? FAIL(error, "the line is never quiet; is there another master, or a stream?")
               : fail_port(rtu, error);
}

static bool send_request(struct rtu *rtu, int unit, const struct pdu *request, struct error *error)
{
    uint8_t frame[1 + sizeof request->bytes] = {(uint8_t)unit};
    memcpy(frame + 1, request->bytes, request->size);
    return (modbus_set_slave(rtu->modbus, unit) == 0 &&
            modbus_send_raw_request(rtu->modbus, frame, 1 + request->size) >= 0) ||
           fail_port(rtu, error);
}

/* As modbus_receive_confirmation: 0 for another unit's frame. */
static int receive_frame(struct rtu *rtu, struct waiter *waiter, uint8_t *frame, int64_t deadline)
{
    if (!waiter_await(waiter, rtu->fd, POLLIN, deadline))
        return -1;
    int64_t longest =
        serial_time_ns(rtu->format, MODBUS_RTU_MAX_ADU_LENGTH) + LONGEST_FRAME_DELAY_NS;
    int64_t left = (int64_t)clamp((double)(deadline - clock_now()), NS_PER_MS, (double)longest);
    modbus_set_response_timeout(rtu->modbus, left / NS_PER_S, left % NS_PER_S / NS_PER_US);
    return modbus_receive_confirmation(rtu->modbus, frame);
}

static bool receive_reply(struct rtu *rtu, struct modbus_caller *caller, struct pdu *reply,
                          int64_t deadline, struct error *error)
{
    const struct device_config *config = caller->config;
    uint8_t frame[MODBUS_MAX_ADU_LENGTH];
    int size, stranger = UNSET;
    /* Another unit's reply may be a late one, with ours to follow. */
    while ((size = receive_frame(rtu, &caller->waiter, frame, deadline)) >= 0) {
        if (size > FRAME_OVERHEAD && frame[0] == config->unit) {
            reply->size = size - FRAME_OVERHEAD;
            memcpy(reply->bytes, frame + 1, reply->size);
            return true;
        }
        stranger = frame[0];
        if (clock_now() > deadline)
            break;
    }
    if (size < 0 && errno >= MODBUS_ENOBASE)
        return FAIL(error,
                    MISFIT "the CRC is wrong; check baud, parity and the line's termination");
    if (size < 0 && errno != ETIMEDOUT)
        return fail_port(rtu, error);
    if (stranger != UNSET)
        return FAIL(error, MISFIT "the unit id is %d, not %d", stranger, config->unit);
    return FAIL(error, "no whole reply came within %s; check unit, baud, parity and the wiring",
                duration_format(config->timeout).text);
}

static enum device_outcome transact(void *state, struct modbus_caller *caller,
                                    const struct pdu *request, struct pdu *reply,
                                    struct error *error)
{
    struct rtu *rtu = state;
    if (!await_gap(rtu, caller, error) || !send_request(rtu, caller->config->unit, request, error))
        return DEVICE_LOST;
    int64_t timeout = to_ns(caller->config->timeout);
    int bytes = request->size + pdu_reply_size(request) + 2 * FRAME_OVERHEAD;
    int64_t deadline = clock_now() + timeout + serial_time_ns(rtu->format, bytes);
    bool has_reply = receive_reply(rtu, caller, reply, deadline, error);
    rtu->busy_at = clock_now();
    /* A reply names no request, so a late one must have passed before this unit is asked again. */
    if (!has_reply && rtu->busy_at >= deadline)
        caller->quiet_until = rtu->busy_at + timeout;
    return has_reply ? pdu_check_reply(request, reply, error) : DEVICE_LOST;
}

const struct carrier rtu_carrier = {open_rtu, close_rtu, is_connected, connect_rtu, transact};
