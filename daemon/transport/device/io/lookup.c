#include "transport/device/io/lookup.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/thread.h"

struct device_lookup {
    struct endpoint endpoint; /* a copy, as the thread may outlive the configuration */
    struct addrinfo *addresses;
    int status;
    _Atomic int owners; /* the caller, and the thread until it is done */
};

static bool resolve(struct device_lookup *lookup, int flags)
{
    char port[16];
    snprintf(port, sizeof port, "%d", lookup->endpoint.port);
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV | flags};
    lookup->status = getaddrinfo(lookup->endpoint.host, port, &hints, &lookup->addresses);
    return lookup->status == 0;
}

static void *resolve_name(void *lookup)
{
    resolve(lookup, 0);
    device_lookup_drop(lookup);
    return NULL;
}

struct device_lookup *device_lookup_start(const struct endpoint *endpoint, struct error *error)
{
    struct device_lookup *lookup = allocate(1, sizeof *lookup);
    lookup->endpoint = *endpoint;
    bool is_literal = resolve(lookup, AI_NUMERICHOST);
    atomic_init(&lookup->owners, is_literal ? 1 : 2);
    if (is_literal)
        return lookup;

    pthread_t thread;
    if (!thread_start(&thread, "lookup", resolve_name, lookup, error)) {
        free(lookup);
        return NULL;
    }
    pthread_detach(thread);
    return lookup;
}

bool device_lookup_is_done(const struct device_lookup *lookup)
{
    return atomic_load(&lookup->owners) == 1;
}

const struct addrinfo *device_lookup_result(const struct device_lookup *lookup, struct error *error)
{
    if (lookup->status == 0)
        return lookup->addresses;
    error_set(error, "its name cannot be looked up: %s", gai_strerror(lookup->status));
    return NULL;
}

void device_lookup_drop(struct device_lookup *lookup)
{
    if (!lookup || atomic_fetch_sub(&lookup->owners, 1) > 1)
        return;
    if (lookup->status == 0)
        freeaddrinfo(lookup->addresses);
    free(lookup);
}
