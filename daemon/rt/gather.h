/* Builds each tick's input frame from what the transports and devices have delivered. */
#pragma once

#include "rt/exchange.h"

struct gather {
    struct input_frame frame;
    uint64_t paces; /* of the pacing writer, as of this frame */
    struct gathered_device {
        uint64_t good_polls, alarms, paces, zeroings, possible_zeroings;
        bool is_alarmed, is_behind;
        unit_mask driven; /* the units that it is sent */
    } devices[MAX_DEVICES];
    struct port_counts modbus_seen[MAX_UNITS];
    /* Shared-memory writers. What every tick looks at lies together. */
    unit_mask attached;
    uint64_t pages[MAX_UNITS]; /* the number of each unit's last good copy */
    struct gathered_writer {
        struct writer_copy {
            uint64_t writes;
            struct input_port port;
        } * last, *next, room[2]; /* `next` becomes `last` once it is known to be whole */
    } * writers;
};

void gather_init(struct gather *gather, const struct config *config);
void gather_free(struct gather *gather);

/* Updates the frame but for its timing. `config` is the running one. Real-time safe. */
void gather_inputs(struct gather *gather, struct exchange *exchange, const struct config *config);
