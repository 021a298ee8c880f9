#include "transport/device/io/host.h"

#include <netinet/tcp.h>
#include <string.h>

#include "schema/units.h"

#define LOOKUP_PATIENCE_NS NS_PER_S
#define LOOKUP_CHECK_NS (2 * NS_PER_MS)

void host_close(struct host *host)
{
    device_lookup_drop(host->known);
    device_lookup_drop(host->pending);
}

/* Only the first look-up is waited for: old addresses serve until there are newer ones. */
static bool find_addresses(struct host *host, struct waiter *waiter, struct error *error)
{
    if (!host->known && !host->pending &&
        !(host->pending = device_lookup_start(host->endpoint, error)))
        return false;
    int64_t give_up = clock_now() + LOOKUP_PATIENCE_NS;
    while (!host->known && !device_lookup_is_done(host->pending))
        if (clock_now() > give_up || !waiter_pause(waiter, LOOKUP_CHECK_NS))
            return FAIL(error, "the look-up of its name has had no answer yet");

    if (host->pending && device_lookup_is_done(host->pending)) {
        const struct addrinfo *found = device_lookup_result(host->pending, error);
        device_lookup_drop(found ? host->known : host->pending);
        if (found) {
            host->known = host->pending;
            host->address = found;
        }
        host->pending = NULL;
    }
    return host->known;
}

static void prepare_stream(int fd)
{
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    /* Closing discards what is unsent, or an old setpoint could arrive when a cable is back. */
    setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1}, sizeof(struct linger));
}

/* Sets errno on failure. */
static bool connect_socket(struct waiter *waiter, int fd, const struct addrinfo *address, int port,
                           double timeout)
{
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } peer;
    memcpy(&peer, address->ai_addr, address->ai_addrlen);
    *(address->ai_family == AF_INET ? &peer.v4.sin_port : &peer.v6.sin6_port) = htons(port);
    if (connect(fd, &peer.any, address->ai_addrlen) != 0 && errno != EINPROGRESS)
        return false;
    int cause = ETIMEDOUT;
    if (waiter_await(waiter, fd, POLLOUT, clock_now() + to_ns(timeout)))
        getsockopt(fd, SOL_SOCKET, SO_ERROR, &cause, &(socklen_t){sizeof cause});
    errno = cause;
    return cause == 0;
}

static void take_next_address(struct host *host)
{
    struct error ignored;
    host->address = host->address->ai_next ?: device_lookup_result(host->known, &ignored);
}

/* The name may have moved to another address. */
static void look_up_again(struct host *host)
{
    struct error ignored;
    if (!host->pending)
        host->pending = device_lookup_start(host->endpoint, &ignored);
}

int host_connect(struct host *host, struct waiter *waiter, int type, int port, double timeout,
                 struct error *error)
{
    if (!find_addresses(host, waiter, error))
        return -1;
    const struct addrinfo *first = host->address;
    do {
        int fd = socket(host->address->ai_family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
        if (fd >= 0 && type == SOCK_STREAM)
            prepare_stream(fd);
        if (fd >= 0 && connect_socket(waiter, fd, host->address, port, timeout))
            return fd;
        error_set(error, "cannot connect: %m");
        descriptor_drop(&fd);
        if (atomic_load(&waiter->is_cut))
            return -1;
        take_next_address(host);
    } while (host->address != first);
    look_up_again(host);
    return -1;
}

void host_doubt_address(struct host *host)
{
    take_next_address(host);
    if (host->address == device_lookup_result(host->known, &(struct error){0}))
        look_up_again(host);
}

void host_explain(int cause, const char *awaited, double timeout, struct error *error)
{
    errno = cause;
    if (cause == ETIMEDOUT)
        error_set(error, "no %s came within %s", awaited, duration_format(timeout).text);
    else if (cause == ECONNRESET || cause == EPIPE)
        error_set(error, "it closed the connection");
    else
        error_set(error, "%m");
}
