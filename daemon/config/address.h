/* Network addresses as the configuration writes them. Nothing here looks a name up. */
#pragma once

#include <netinet/in.h>

#include "base/error.h"

struct endpoint {
    char host[256]; /* without brackets */
    int port;
};

/* IPv4 is held as ::ffff:a.b.c.d, so that one comparison serves both families. */
struct network {
    struct in6_addr address;
    int prefix_bits;
};

/* HOST, HOST:PORT, [IPV6] or [IPV6]:PORT. */
bool endpoint_parse(const char *text, int default_port, struct endpoint *endpoint,
                    struct error *error);

/* Digits such as 010, up to the text's end or one of `ends`, that mean another number in octal. */
bool looks_octal(const char *text, const char *ends);
/* The resolver reads 10.0.0.010 as 10.0.0.8, which `meant` then holds. */
bool endpoint_has_octal_host(const char *text, char meant[INET_ADDRSTRLEN]);

/* An IPv4 or IPv6 address. */
bool address_parse(const char *text, struct in6_addr *address);
bool address_is_loopback(const struct in6_addr *address);

/* An address, or ADDRESS/BITS. */
bool network_parse(const char *text, struct network *network, struct error *error);
bool network_contains(const struct network *network, const struct in6_addr *address);
