#include "transport/device/modbus/link.h"

#include <fcntl.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "schema/units.h"

#define LOOKUP_PATIENCE_NS NS_PER_S
#define LOOKUP_CHECK_NS (2 * NS_PER_MS)

/*
 * libmodbus uses select, and aborts on a descriptor past FD_SETSIZE, which is what a new socket
 * gets while the server has many clients. So each socket is moved to a number reserved at the
 * start.
 */
static bool reserve_descriptors(struct device_link *link, struct error *error)
{
    if ((link->cut_fd = eventfd(0, EFD_CLOEXEC)) < 0 ||
        (link->fd = fcntl(link->cut_fd, F_DUPFD_CLOEXEC, 0)) < 0)
        return FAIL(error, "cannot reserve a descriptor: %m");
    return link->fd < FD_SETSIZE || FAIL(error, "no descriptor below %d is free", FD_SETSIZE);
}

static bool create_client(struct device_link *link, struct error *error)
{
    int64_t timeout = to_ns(link->config->timeout);
    /* It is handed connected sockets, so it never uses an address of its own. */
    link->modbus = modbus_new_tcp(NULL, 0);
    /* Without a byte time-out, the response time-out covers the whole of a trickled reply. */
    if (!link->modbus || modbus_set_socket(link->modbus, link->fd) != 0 ||
        modbus_set_slave(link->modbus, link->config->unit) != 0 ||
        modbus_set_byte_timeout(link->modbus, 0, 0) != 0 ||
        modbus_set_response_timeout(link->modbus, timeout / NS_PER_S,
                                    timeout % NS_PER_S / NS_PER_US) != 0)
        return FAIL(error, "cannot create a Modbus client: %s", modbus_strerror(errno));
    return true;
}

bool device_link_open(struct device_link *link, const struct device_config *config,
                      struct error *error)
{
    *link = (struct device_link){
        .config = config, .fd = -1, .cut_fd = -1, .fd_lock = PTHREAD_MUTEX_INITIALIZER};
    if (reserve_descriptors(link, error) && create_client(link, error))
        return true;
    device_link_close(link);
    return false;
}

void device_link_close(struct device_link *link)
{
    modbus_free(link->modbus);
    device_lookup_drop(link->known);
    device_lookup_drop(link->pending);
    if (link->fd >= 0)
        close(link->fd);
    if (link->cut_fd >= 0)
        close(link->cut_fd);
}

void device_link_cut(struct device_link *link)
{
    pthread_mutex_lock(&link->fd_lock);
    atomic_store(&link->is_cut, true);
    eventfd_write(link->cut_fd, 1);
    shutdown(link->fd, SHUT_RDWR);
    pthread_mutex_unlock(&link->fd_lock);
}

/* Closes what was there. */
static bool replace_descriptor(struct device_link *link, int fd)
{
    pthread_mutex_lock(&link->fd_lock);
    bool replaced = !atomic_load(&link->is_cut) && dup3(fd, link->fd, O_CLOEXEC) >= 0;
    pthread_mutex_unlock(&link->fd_lock);
    return replaced;
}

static bool becomes_writable(struct device_link *link, int fd, int64_t ns)
{
    struct pollfd watched[] = {{.fd = fd, .events = POLLOUT},
                               {.fd = link->cut_fd, .events = POLLIN}};
    struct timespec patience = to_timespec(ns);
    return ppoll(watched, COUNT_OF(watched), &patience, NULL) > 0 && watched[0].revents;
}

/* False if the link is cut first. */
static bool device_link_pause(struct device_link *link, int64_t ns)
{
    becomes_writable(link, -1, ns);
    return !atomic_load(&link->is_cut);
}

/* Connecting. */

/* Only the first look-up is waited for: old addresses serve until there are newer ones. */
static bool find_addresses(struct device_link *link, struct error *error)
{
    if (!link->known && !link->pending &&
        !(link->pending = device_lookup_start(&link->config->endpoint, error)))
        return false;
    int64_t give_up = clock_now() + LOOKUP_PATIENCE_NS;
    while (!link->known && !device_lookup_is_done(link->pending))
        if (clock_now() > give_up || !device_link_pause(link, LOOKUP_CHECK_NS))
            return FAIL(error, "the look-up of its name has had no answer yet");

    if (link->pending && device_lookup_is_done(link->pending)) {
        const struct addrinfo *found = device_lookup_result(link->pending, error);
        device_lookup_drop(found ? link->known : link->pending);
        if (found) {
            link->known = link->pending;
            link->address = found;
        }
        link->pending = NULL;
    }
    return link->known;
}

/* Sets errno on failure. */
static bool connect_socket(struct device_link *link, int fd, const struct addrinfo *address)
{
    int on = 1, cause = ETIMEDOUT;
    socklen_t size = sizeof cause;
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    /* Closing then discards what is unsent, or an old setpoint could arrive when a cable is back.
     */
    setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1}, sizeof(struct linger));
    if (connect(fd, address->ai_addr, address->ai_addrlen) != 0 && errno != EINPROGRESS)
        return false;
    if (becomes_writable(link, fd, to_ns(link->config->timeout)))
        getsockopt(fd, SOL_SOCKET, SO_ERROR, &cause, &size);
    errno = cause;
    return cause == 0;
}

static bool connect_to(struct device_link *link, const struct addrinfo *address,
                       struct error *error)
{
    int fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    bool is_connected =
        fd >= 0 && connect_socket(link, fd, address) && replace_descriptor(link, fd);
    if (!is_connected)
        error_set(error, "cannot connect: %m");
    if (fd >= 0)
        close(fd);
    return is_connected;
}

bool device_link_connect(struct device_link *link, struct error *error)
{
    if (!find_addresses(link, error))
        return false;
    const struct addrinfo *first = link->address;
    do {
        if (connect_to(link, link->address, error))
            return true;
        link->address = link->address->ai_next ?: device_lookup_result(link->known, error);
    } while (link->address != first && !atomic_load(&link->is_cut));

    /* The name may have moved to another address. */
    struct error ignored;
    if (!link->pending && !atomic_load(&link->is_cut))
        link->pending = device_lookup_start(&link->config->endpoint, &ignored);
    return false;
}

/* Requests. */

static bool is_exception(int cause)
{
    return cause >= EMBXILFUN && cause <= EMBXGTAR;
}

static void explain(const struct device_link *link, int cause, struct error *error)
{
    if (is_exception(cause))
        error_set(error, "it answered with exception %d (%s)", cause - MODBUS_ENOBASE,
                  modbus_strerror(cause));
    else if (cause == ETIMEDOUT)
        error_set(error, "no whole reply came within %s",
                  duration_format(link->config->timeout).text);
    else if (cause == ECONNRESET || cause == EPIPE)
        error_set(error, "it closed the connection");
    else if (cause >= MODBUS_ENOBASE)
        error_set(error, "its reply does not fit the request");
    else
        error_set(error, "%s", modbus_strerror(cause));
}

static enum device_outcome fail(struct device_link *link, int cause, const char *action,
                                const struct device_request *request, struct error *error)
{
    explain(link, cause, error);
    error_prefix(error, "%s %s registers %d to %d: ", action,
                 request->table == TABLE_INPUT ? "input" : "holding", request->address,
                 request->address + request->count - 1);
    if (is_exception(cause))
        return DEVICE_REFUSED;
    /* libmodbus would take a late reply for that of the next request, and so on for ever. */
    replace_descriptor(link, link->cut_fd);
    return DEVICE_LOST;
}

enum device_outcome device_link_read(struct device_link *link, const struct device_request *request,
                                     uint16_t *registers, struct error *error)
{
    int count =
        request->table == TABLE_INPUT
            ? modbus_read_input_registers(link->modbus, request->address, request->count, registers)
            : modbus_read_registers(link->modbus, request->address, request->count, registers);
    return count < 0 ? fail(link, errno, "reading", request, error) : DEVICE_DONE;
}

enum device_outcome device_link_write(struct device_link *link,
                                      const struct device_request *request,
                                      const uint16_t *registers, struct error *error)
{
    int count = modbus_write_registers(link->modbus, request->address, request->count, registers);
    return count < 0 ? fail(link, errno, "writing", request, error) : DEVICE_DONE;
}

enum device_outcome device_link_probe(struct device_link *link,
                                      const struct device_request *request, struct error *error)
{
    uint16_t registers[MODBUS_MAX_READ_REGISTERS];
    int count = modbus_read_registers(link->modbus, request->address, request->count, registers);
    if (count >= 0 || errno == EMBXILFUN || errno == EMBXILADD)
        return DEVICE_DONE;
    return fail(link, errno, "probing", request, error);
}
