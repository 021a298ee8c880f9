/*
 * One device's link to its unit, over a carrier that others may share. The main thread opens and
 * closes it. The other calls block, and belong to that device's thread unless said.
 */
#pragma once

#include "transport/device/modbus/carrier.h"
#include "transport/device/modbus/plan.h"

struct device_link {
    struct modbus_caller caller;
    struct line *line;
    uint64_t connection; /* the line's count of them when this device last connected */
    struct device_link *next_in_queue;
};

bool device_link_open(struct device_link *link, const struct device_config *config,
                      struct error *error);
void device_link_close(struct device_link *link);

/* From any thread: the call in progress and all later ones fail at once. */
void device_link_cut(struct device_link *link);

/* Around all the calls below. Turns go in the order of asking. False: it has to connect. */
bool device_link_take_turn(struct device_link *link);
void device_link_end_turn(struct device_link *link);

bool device_link_connect(struct device_link *link, struct error *error);

/* Each takes about the device's time-out at most for a message, on a connected link. */
enum device_outcome device_link_read(struct device_link *link, const struct device_request *request,
                                     uint16_t *registers, struct error *error);
enum device_outcome device_link_write(struct device_link *link,
                                      const struct device_request *request,
                                      const uint16_t *registers, struct error *error);

/* Shows that the device answers, by reading registers that may well be write-only. */
enum device_outcome device_link_probe(struct device_link *link,
                                      const struct device_request *request, struct error *error);
