/*
 * What one writer has told one unit so far. Counters turn the writes between two ticks into
 * events that cannot be lost, however the port is copied from thread to thread.
 */
#pragma once

#include <math.h>

#include "engine/frame.h"

struct port_counts {
    uint32_t writes; /* those whose force was a number */
    uint32_t beats;  /* those of them that changed the heartbeat or raised run */
    uint32_t all_edges;
    uint16_t run_edges, abandoned_halves;
    uint16_t edges[MAX_COMMANDS];
};

struct input_port {
    slot_mask given;
    struct port_counts counts;
    uint64_t looks_word_swapped;
    double value[MAX_INPUTS];
};

void port_init(struct input_port *port, const struct signal_table *signals);

/* The bytes of a port that its kind uses, for packing ports one after the other. */
static inline size_t port_size(const struct signal_table *signals)
{
    size_t size = offsetof(struct input_port, value) + signals->input_count * sizeof(double);
    return (size + _Alignof(struct input_port) - 1) & -_Alignof(struct input_port);
}

/*
 * One write, of the slots in `mask`. A command that is already high the first time that it is
 * written is no edge. It feeds the watchdog only if the slots in `forces` are numbers.
 */
void port_write(struct input_port *port, const struct signal_table *signals, const double *value,
                slot_mask mask, slot_mask forces);

/* The steps of a write, for a writer that counts its edges itself. */

static inline bool port_sees_rise(const struct input_port *port, const double *value,
                                  slot_mask mask, int slot)
{
    return (mask & BIT(slot)) && value[slot] != 0 && port->value[slot] == 0 &&
           isfinite(value[slot]);
}

static inline bool port_sees_beat(const struct input_port *port, const double *value,
                                  slot_mask mask)
{
    int heartbeat = COMMON_SLOT(heartbeat);
    return ((mask & BIT(heartbeat)) && isfinite(value[heartbeat]) &&
            value[heartbeat] != port->value[heartbeat]) ||
           !port->given || port_sees_rise(port, value, mask, COMMON_SLOT(run));
}

/* Once the values are stored. */
static inline void port_count_write(struct input_port *port, bool beats, slot_mask forces)
{
    FOR_EACH_BIT (slot, forces)
        if (!isfinite(port->value[slot]))
            return;
    port->counts.writes++;
    port->counts.beats += beats;
}

/* The commands that rose between two readings of a port. */
uint64_t port_commands(const struct port_counts *now, const struct port_counts *before);
