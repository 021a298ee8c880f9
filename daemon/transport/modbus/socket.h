/* The Modbus server's TCP sockets, and the descriptors that they may use. */
#pragma once

#include "config/address.h"

/* A non-blocking listener, or -1. */
int modbus_socket_listen(const struct endpoint *endpoint, struct error *error);

/* The next connection, non-blocking, or -1 with errno. */
int modbus_socket_accept(int listener, struct in6_addr *host);

/*
 * Raises the limit on descriptors as far as needed and allowed. Returns how many of the `wanted`
 * clients fit while the rest of the daemon keeps some for itself.
 */
int modbus_socket_capacity(int wanted);
