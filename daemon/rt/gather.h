/* Builds each tick's input frame from what the transports and devices have delivered. */
#pragma once

#include "rt/exchange.h"

struct gather {
    struct input_frame frame;
    uint64_t paces; /* of the pacing writer, as of this frame */
    uint64_t device_polls[MAX_DEVICES];
    struct port_counts modbus_seen[MAX_AXES];
    struct gathered_writer {
        bool attached;
        uint64_t page, writes; /* as of the last good copy */
        struct input_port port;
    } writers[MAX_AXES];
};

void gather_init(struct gather *gather, const struct config *config);

/* Updates the frame but for its timing. `config` is the running one. Real-time safe. */
void gather_inputs(struct gather *gather, struct exchange *exchange, const struct config *config);
