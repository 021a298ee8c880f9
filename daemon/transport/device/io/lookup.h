/*
 * Finds a host's addresses. getaddrinfo can take minutes and cannot be interrupted, so it runs on a
 * thread of its own, which nobody ever waits for.
 */
#pragma once

#include <netdb.h>

#include "config/address.h"

struct device_lookup;

struct device_lookup *device_lookup_start(const struct endpoint *endpoint, struct error *error);
bool device_lookup_is_done(const struct device_lookup *lookup);

/* Once it is done. The addresses last until it is dropped. */
const struct addrinfo *device_lookup_result(const struct device_lookup *lookup,
                                            struct error *error);

/* At any time, done or not. Takes NULL. */
void device_lookup_drop(struct device_lookup *lookup);
