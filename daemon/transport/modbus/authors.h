/*
 * Which connection wrote each PERISHABLE input, so that no other sets the unit going with what one
 * left behind. The Modbus thread's alone. Times are clock_now()'s, in ns.
 */
#pragma once

#include "transport/modbus/access.h"

/* Of one unit. Start from {0}. */
struct input_authors {
    slot_mask slots; /* those that have an author */
    struct input_author {
        const struct modbus_peer *peer; /* NULL once it has gone */
        int64_t heard_at;               /* its last write to this unit, of any input */
    } of[MAX_INPUTS];
};

/* `slots` are those that the write touched, in whole or in part. */
void authors_note_write(struct input_authors *authors, const struct signal_table *table,
                        const struct modbus_peer *peer, slot_mask slots, int64_t now);

/* The slots whose author is another connection, which has not written since `since`. */
slot_mask authors_silent_slots(const struct input_authors *authors, const struct modbus_peer *peer,
                               int64_t since);

/* Before a peer is freed. */
void authors_forget(struct input_authors *authors, const struct modbus_peer *peer);
