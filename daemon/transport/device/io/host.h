/* Connects to a device on the network, by whichever of its addresses answers. */
#pragma once

#include "transport/device/io/lookup.h"
#include "transport/device/io/waiter.h"

/* Start from {endpoint}, which it borrows. One thread at a time. */
struct host {
    const struct endpoint *endpoint;
    struct device_lookup *known, *pending;
    const struct addrinfo *address; /* of `known`: the one to try first */
};

void host_close(struct host *host);

/* A SOCK_STREAM or SOCK_DGRAM that does not block, or -1. Each address gets `timeout` seconds. */
int host_connect(struct host *host, struct waiter *waiter, int type, int port, double timeout,
                 struct error *error);

/* After silence on a SOCK_DGRAM, which connects whether anyone is there or not. */
void host_doubt_address(struct host *host);

/* Puts a failed wait's errno into words. `awaited` is as in "whole reply". */
void host_explain(int cause, const char *awaited, double timeout, struct error *error);
