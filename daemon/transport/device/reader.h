/* Reads a device's values. */
#pragma once

#include "base/log.h"
#include "rt/exchange.h"
#include "transport/device/link.h"
#include "transport/modbus/register_order.h"

struct device_reader {
    struct device_link *link;
    struct device_plan plan;
    /* A watch has room for as many values as an axis has inputs. */
    struct order_watch order_watches[MAX_DEVICE_VALUES / INPUT_COUNT + 1];
    struct log_limit order_limit, number_limit;
};

void device_reader_init(struct device_reader *reader, struct device_link *link);

/* Changes all of the values, or none. */
enum device_outcome device_reader_poll(struct device_reader *reader, struct device_inputs *inputs,
                                       struct error *error);
