#include "engine/port.h"

#include <math.h>

void port_init(struct input_port *port, const struct signal_table *signals)
{
    *port = (struct input_port){0};
    for (int slot = 0; slot < signals->input_count; slot++)
        port->value[slot] = signals->at[slot].row->initial;
}

static bool rises(const struct input_port *port, const double *value, slot_mask mask, int slot)
{
    return (mask & BIT(slot)) && value[slot] != 0 && port->value[slot] == 0 &&
           isfinite(value[slot]);
}

void port_store(struct input_port *port, const double *value, slot_mask mask, slot_mask forces)
{
    int heartbeat = COMMON_SLOT(heartbeat);
    bool beats = !port->given || rises(port, value, mask, COMMON_SLOT(run)) ||
                 ((mask & BIT(heartbeat)) && isfinite(value[heartbeat]) &&
                  value[heartbeat] != port->value[heartbeat]);

    FOR_EACH_BIT (slot, mask)
        port->value[slot] = value[slot];
    port->given |= mask;

    FOR_EACH_BIT (slot, forces)
        if (!isfinite(port->value[slot]))
            return;
    port->counts.writes++;
    port->counts.beats += beats;
}

void port_write(struct input_port *port, const struct signal_table *signals, const double *value,
                slot_mask mask, slot_mask forces)
{
    for (int i = 0; i < signals->command_count; i++) {
        if (rises(port, value, mask & port->given, signals->command_slots[i])) {
            port->counts.edges[i]++;
            port->counts.all_edges++;
        }
    }
    port->counts.run_edges += rises(port, value, mask & port->given, COMMON_SLOT(run));
    port_store(port, value, mask, forces);
}

uint64_t port_commands(const struct port_counts *now, const struct port_counts *before)
{
    uint64_t commands = 0;
    for (int i = 0; now->all_edges != before->all_edges && i < MAX_COMMANDS; i++)
        commands |= now->edges[i] != before->edges[i] ? BIT(i) : 0;
    return commands;
}
