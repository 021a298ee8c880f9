/*
 * Notices floats that arrive in another word order than the configured one: values that are absurd
 * as they stand, and sensible in another order.
 */
#pragma once

#include "config/transport_config.h"

/* For one unit. Start from {0}. */
struct order_watch {
    slot_mask suspects; /* bit per input slot */
    struct order_history {
        double last; /* the newest value that was not 0 */
        bool last_was_evidence, vouched_for;
        int clean_writes;
        int64_t evidence_at;
    } inputs[MAX_INPUTS];
};

/* Takes note of one whole value. Integers say nothing, since any bits make a sensible one. */
void order_watch_add(struct order_watch *watch, int slot, const uint16_t *registers,
                     enum register_type type, enum word_order order, int64_t now);

/* Rises with the first evidence, and falls only after a second without any. */
bool order_watch_suspects(struct order_watch *watch, int64_t now);
