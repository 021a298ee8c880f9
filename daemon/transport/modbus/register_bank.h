/* What the registers hold: the clients' inputs on their way to the tick, and the tick's outputs. */
#pragma once

#include <sys/queue.h>

#include "base/log.h"
#include "rt/exchange.h"
#include "transport/modbus/register_codec.h"
#include "transport/modbus/register_map.h"
#include "transport/modbus/register_order.h"

/* A value of which only some registers have arrived. Masks have a bit per register. */
struct partial_value {
    unsigned arrived;
    unsigned overdue;  /* still missing when the rest was discarded */
    unsigned doubtful; /* came before the first register, but may be an earlier value's */
    uint16_t registers[MAX_REGISTER_WIDTH];
    int64_t since;
    uint64_t commits_before; /* to its unit */
    LIST_ENTRY(partial_value) link;
};

struct register_bank {
    struct register_map map;
    struct exchange *exchange;
    enum word_order order;
    bool has_unpublished; /* a change that no staging made */
    struct modbus_inputs *inputs;
    struct order_watch *order_watches; /* by unit */
    struct partial_value *partials;    /* by field */
    LIST_HEAD(, partial_value) unfinished;
    uint64_t commits[MAX_UNITS];
    struct board_view view;
    struct log_limit saturation_logs[MAX_UNITS];

    /* The write that is being put together. */
    unit_mask staged_units;
    struct staged_inputs {
        slot_mask slots;
        slot_mask touched; /* those and the ones written in part; the caller clears it */
        double value[MAX_INPUTS];
    } * staged; /* by unit */
};

void bank_init(struct register_bank *bank, struct exchange *exchange);
void bank_free(struct register_bank *bank);

/*
 * Addresses must be inside the map. Each read is of one tick. A unit with a position that does not
 * fit its register reads as not valid.
 */
void bank_read(struct register_bank *bank, int first, int count, uint16_t *values);
/* `word` is SLOT_CONTROL_WORD or SLOT_STATUS_WORD; each of `bits` becomes 0 or 1. */
void bank_read_bits(struct register_bank *bank, int word, int first, int count, uint16_t *bits);

/*
 * A write is bank_expire_partials, any number of stagings, and then a commit, which hands it to the
 * tick as one.
 */
void bank_stage(struct register_bank *bank, int first, int count, const uint16_t *values,
                int64_t now);
void bank_stage_control(struct register_bank *bank, int unit, unsigned word, unsigned bits);
/* True if the write was a pace: it included the first unit's heartbeat. */
bool bank_commit(struct register_bank *bank, int64_t now);

/* The bits that a control word's value stands for, whatever its type. */
unsigned control_bits(double value);

/*
 * Discards the partial values that have waited for their unit's time-out, and tells the tick.
 * A doubtful one to which no better rest has come is taken as whole.
 * Returns when to call again, or 0 if none is left.
 */
int64_t bank_expire_partials(struct register_bank *bank, int64_t now);

/* For a new host: it inherits no input, no half of one, and no low bit to make an edge from. */
void bank_forget_inputs(struct register_bank *bank, int unit);

/*
 * As if nobody had written these, from the next commit on. Returns those for which that matters.
 * A `waiting` unit keeps a position that is no number, or it would fall back on startPosition.
 */
slot_mask bank_drop_inputs(struct register_bank *bank, int unit, slot_mask slots, bool is_waiting);
