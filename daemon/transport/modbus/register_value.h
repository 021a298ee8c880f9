/* The number that a register carries for one of a unit's signals or words. */
#pragma once

#include "config/transport_config.h"

/* A counter that saturated would look like a stopped one. */
double register_wrap_count(uint64_t count, enum register_type type);

/*
 * `slot` may also be SLOT_CONTROL_WORD, SLOT_STATUS_WORD or SLOT_TICK; `values` is by slot. The
 * tick and heartbeats wrap to fit the type.
 */
double register_signal_value(const struct signal_table *table, int slot, enum register_type type,
                             const double *values, uint64_t tick);
