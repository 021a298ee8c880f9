#include "transport/modbus/socket.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <unistd.h>

#define RESERVED_DESCRIPTORS 128
/* Small, so that a client that never reads is noticed early and costs little memory. */
#define SEND_BUFFER_BYTES 16384
/* A peer that has vanished is given up after 10 + 3 * 5 seconds. */
#define KEEPALIVE_IDLE_S 10
#define KEEPALIVE_INTERVAL_S 5
#define KEEPALIVE_PROBES 3

union socket_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

static void set_option(int fd, int level, int name, int value)
{
    setsockopt(fd, level, name, &value, sizeof value);
}

/* Accepted sockets inherit all of these. */
static void set_options(int fd)
{
    set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1);
    set_option(fd, SOL_SOCKET, SO_SNDBUF, SEND_BUFFER_BYTES);
    set_option(fd, SOL_SOCKET, SO_KEEPALIVE, 1);
    set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
    set_option(fd, IPPROTO_TCP, TCP_KEEPIDLE, KEEPALIVE_IDLE_S);
    set_option(fd, IPPROTO_TCP, TCP_KEEPINTVL, KEEPALIVE_INTERVAL_S);
    set_option(fd, IPPROTO_TCP, TCP_KEEPCNT, KEEPALIVE_PROBES);
}

static socklen_t to_socket_address(const struct endpoint *endpoint, union socket_address *address)
{
    struct in6_addr host = {0};
    address_parse(endpoint->host, &host);
    if (!IN6_IS_ADDR_V4MAPPED(&host)) {
        address->v6 = (struct sockaddr_in6){
            .sin6_family = AF_INET6, .sin6_port = htons(endpoint->port), .sin6_addr = host};
        return sizeof address->v6;
    }
    address->v4 = (struct sockaddr_in){.sin_family = AF_INET,
                                       .sin_port = htons(endpoint->port),
                                       .sin_addr.s_addr = host.s6_addr32[3]};
    return sizeof address->v4;
}

static const char *advice(int cause)
{
    switch (cause) {
    case EADDRINUSE:
        return "; another program, perhaps another admitd, has that port";
    case EACCES:
        return "; a port below 1024 needs CAP_NET_BIND_SERVICE";
    case EADDRNOTAVAIL:
        return "; no interface of this machine has that address";
    default:
        return "";
    }
}

int modbus_socket_listen(const struct endpoint *endpoint, struct error *error)
{
    union socket_address address;
    socklen_t size = to_socket_address(endpoint, &address);
    int fd = socket(address.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd >= 0) {
        set_options(fd);
        if (bind(fd, &address.any, size) == 0 && listen(fd, SOMAXCONN) == 0)
            return fd;
    }
    error_set(error, "modbus/listen: cannot listen on %s port %d: %m%s", endpoint->host,
              endpoint->port, advice(errno));
    if (fd >= 0)
        close(fd);
    return -1;
}

/* libmodbus aborts on a descriptor past FD_SETSIZE, so low ones are left for polled devices. */
static int move_out_of_the_way(int fd)
{
    bool crowds = fd >= FD_SETSIZE / 2 && fd < FD_SETSIZE;
    int moved = crowds ? fcntl(fd, F_DUPFD_CLOEXEC, FD_SETSIZE) : -1;
    if (moved < 0)
        return fd;
    close(fd);
    return moved;
}

int modbus_socket_accept(int listener, struct in6_addr *host)
{
    union socket_address address = {0};
    socklen_t size = sizeof address;
    int fd = accept4(listener, &address.any, &size, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd < 0)
        return -1;
    if (address.any.sa_family == AF_INET6)
        *host = address.v6.sin6_addr;
    else
        *host = (struct in6_addr){.s6_addr32 = {0, 0, htonl(0xffff), address.v4.sin_addr.s_addr}};
    return move_out_of_the_way(fd);
}

int modbus_socket_capacity(int wanted)
{
    struct rlimit limit;
    rlim_t needed = FD_SETSIZE + (rlim_t)wanted;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= needed)
        return wanted;
    struct rlimit raised = {needed < limit.rlim_max ? needed : limit.rlim_max, limit.rlim_max};
    int available = (int)(setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised : limit).rlim_cur;
    int room =
        available > 2 * RESERVED_DESCRIPTORS ? available - RESERVED_DESCRIPTORS : available / 2;
    return wanted < room ? wanted : room;
}
