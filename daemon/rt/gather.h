/* Builds each tick's input frame from what the transports and devices have delivered. */
#pragma once

#include "rt/exchange.h"

struct gather {
    struct input_frame frame;
    uint64_t paces; /* of the pacing writer, as of this frame */
    struct gathered_device {
        uint64_t good_polls, alarms, paces;
        bool is_alarmed, is_behind;
        unit_mask driven; /* the units that it is sent */
    } devices[MAX_DEVICES];
    struct port_counts modbus_seen[MAX_UNITS];
    struct gathered_writer {
        bool attached;
        uint64_t page, writes; /* as of the last good copy */
        struct input_port port;
    } * writers;
    struct writer_record {
        uint64_t writes, given[2];
        double value[MAX_INPUTS];
        uint64_t command_rises[MAX_COMMANDS], run_rises;
    } * records; /* room for one copy of a block */
};

void gather_init(struct gather *gather, const struct config *config);
void gather_free(struct gather *gather);

/* Updates the frame but for its timing. `config` is the running one. Real-time safe. */
void gather_inputs(struct gather *gather, struct exchange *exchange, const struct config *config);
