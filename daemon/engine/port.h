/*
 * What one writer has told one axis so far. Counters turn the writes between two ticks into
 * events that cannot be lost, however the port is copied from thread to thread.
 */
#pragma once

#include "engine/frame.h"

struct port_counts {
    uint32_t writes; /* those whose force was a number */
    uint32_t beats;  /* those of them that changed the heartbeat or raised run */
    uint32_t edges[COMMAND_COUNT];
    uint32_t run_edges, abandoned_halves;
};

struct input_port {
    double value[INPUT_COUNT];
    uint32_t given; /* bit per slot */
    uint32_t looks_word_swapped;
    struct port_counts counts;
};

void port_init(struct input_port *port);

/*
 * One write, of the slots in `mask`. A command that is already high the first time that it is
 * written is no edge. `force_counts` is false if the axis takes its force from elsewhere.
 */
void port_write(struct input_port *port, const double value[INPUT_COUNT], uint32_t mask,
                bool force_counts);

/* The commands that rose between two readings of a port, as frame events. */
uint64_t port_commands(const struct port_counts *now, const struct port_counts *before);
