#include "admitctl/ui/listener.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define BACKLOG 64
#define IPV4_PART 12

union socket_name {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

bool listen_address_parse(const char *text, struct listen_address *address, struct error *error)
{
    char copy[300];
    snprintf(copy, sizeof copy, "%s", text ? text : "localhost");
    /* Port 0, which endpoint_parse refuses. */
    char *colon = strrchr(copy, ':');
    bool any_port = colon && strcmp(colon, ":0") == 0;
    if (any_port)
        colon[1] = '1';

    struct endpoint endpoint, usual;
    if (!endpoint_parse("localhost:" USUAL_PORT_TEXT, 0, &usual, error) ||
        !endpoint_parse(copy, usual.port, &endpoint, error))
        return false;
    *address = (struct listen_address){.port = any_port ? 0 : endpoint.port, .may_move = !text};
    return address_parse(strcmp(endpoint.host, usual.host) ? endpoint.host : "127.0.0.1",
                         &address->host) ||
           FAIL(error, "'%s' is not an IP address; write it as in 127.0.0.1:" USUAL_PORT_TEXT,
                endpoint.host);
}

bool socket_address(int fd, struct listen_address *address)
{
    union socket_name name = {0};
    if (getsockname(fd, &name.any, &(socklen_t){sizeof name}) != 0)
        return false;
    if (name.any.sa_family == AF_INET6) {
        address->host = name.v6.sin6_addr;
        address->port = ntohs(name.v6.sin6_port);
    } else {
        address->host = (struct in6_addr){.s6_addr = {[10] = 0xff, 0xff}};
        memcpy(address->host.s6_addr + IPV4_PART, &name.v4.sin_addr, sizeof name.v4.sin_addr);
        address->port = ntohs(name.v4.sin_port);
    }
    return true;
}

static bool bind_to(int fd, const struct in6_addr *host, int port)
{
    union socket_name name = {
        .v6 = {.sin6_family = AF_INET6, .sin6_port = htons(port), .sin6_addr = *host}};
    if (IN6_IS_ADDR_V4MAPPED(host)) {
        name.v4 = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(port)};
        memcpy(&name.v4.sin_addr, host->s6_addr + IPV4_PART, sizeof name.v4.sin_addr);
    }
    return bind(fd, &name.any, sizeof name) == 0;
}

int listen_on(struct listen_address *address, struct error *error)
{
    int family = IN6_IS_ADDR_V4MAPPED(&address->host) ? AF_INET : AF_INET6;
    int fd = socket(family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        (bind_to(fd, &address->host, address->port) ||
         (errno == EADDRINUSE && address->may_move && bind_to(fd, &address->host, 0))) &&
        listen(fd, BACKLOG) == 0 && socket_address(fd, address))
        return fd;
    error_set(error, "cannot listen on %s: %m", authority_of(address).text);
    if (fd >= 0)
        close(fd);
    return -1;
}

struct authority authority_of(const struct listen_address *address)
{
    struct authority authority;
    char host[INET6_ADDRSTRLEN];
    if (IN6_IS_ADDR_V4MAPPED(&address->host)) {
        inet_ntop(AF_INET, address->host.s6_addr + IPV4_PART, host, sizeof host);
        snprintf(authority.text, sizeof authority.text, "%s:%d",
                 strcmp(host, "0.0.0.0") ? host : "127.0.0.1", address->port);
    } else {
        inet_ntop(AF_INET6, &address->host, host, sizeof host);
        snprintf(authority.text, sizeof authority.text, "[%s]:%d",
                 strcmp(host, "::") ? host : "::1", address->port);
    }
    return authority;
}
