/* What carries a request to a unit and its reply back: TCP or serial. One thread at a time. */
#pragma once

#include "transport/device/io/waiter.h"
#include "transport/device/modbus/message.h"

/* One device's use of a carrier. */
struct modbus_caller {
    const struct device_config *config;
    struct waiter waiter;
    int64_t quiet_until; /* the carrier's: it is not to be asked again before this */
};

struct carrier {
    void *(*open)(const struct device_config *config, struct error *error);
    void (*close)(void *state);
    bool (*is_connected)(const void *state);
    bool (*connect)(void *state, struct modbus_caller *caller, struct error *error);
    /* On DEVICE_DONE the reply fits the request. Only an exception's reply has a size otherwise. */
    enum device_outcome (*transact)(void *state, struct modbus_caller *caller,
                                    const struct pdu *request, struct pdu *reply,
                                    struct error *error);
};

extern const struct carrier tcp_carrier, rtu_carrier;
