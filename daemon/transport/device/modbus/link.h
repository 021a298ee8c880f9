/* The connection to one device. Its calls block, and belong to that device's thread unless said. */
#pragma once

#include <modbus/modbus.h>
#include <pthread.h>
#include <stdatomic.h>

#include "transport/device/driver.h"
#include "transport/device/lookup.h"
#include "transport/device/modbus/plan.h"

struct device_link {
    const struct device_config *config;
    modbus_t *modbus;
    int fd;     /* always the same number, connected or not */
    int cut_fd; /* an eventfd, readable once the link is cut */
    pthread_mutex_t fd_lock;
    _Atomic bool is_cut;
    struct device_lookup *known, *pending;
    const struct addrinfo *address; /* of `known`: the one to try first */
};

bool device_link_open(struct device_link *link, const struct device_config *config,
                      struct error *error);
void device_link_close(struct device_link *link);

/* From any thread: the call in progress and all later ones fail at once. */
void device_link_cut(struct device_link *link);

bool device_link_connect(struct device_link *link, struct error *error);

/* Each takes at most the device's time-out, on a connected link. */
enum device_outcome device_link_read(struct device_link *link, const struct device_request *request,
                                     uint16_t *registers, struct error *error);
enum device_outcome device_link_write(struct device_link *link,
                                      const struct device_request *request,
                                      const uint16_t *registers, struct error *error);

/* Shows that the device answers, by reading registers that may well be write-only. */
enum device_outcome device_link_probe(struct device_link *link,
                                      const struct device_request *request, struct error *error);
