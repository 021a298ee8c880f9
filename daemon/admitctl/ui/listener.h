/* The socket that the page is served on. */
#pragma once

#include "config/address.h"

#define USUAL_PORT_TEXT "8470"

struct listen_address {
    struct in6_addr host; /* IPv4 as in config/address.h */
    int port;             /* 0: any that is free */
    bool may_move;        /* to a free port, if that one is taken */
};

/* ADDRESS, ADDRESS:PORT, or NULL for the default. */
bool listen_address_parse(const char *text, struct listen_address *address, struct error *error);

/* Returns the descriptor and fills in the port that it got, or -1. */
int listen_on(struct listen_address *address, struct error *error);

/* Our own end of a socket. */
bool socket_address(int fd, struct listen_address *address);

struct authority {
    char text[INET6_ADDRSTRLEN + 16];
};

/* HOST:PORT for a URL. Loopback stands for "every address". */
struct authority authority_of(const struct listen_address *address);
