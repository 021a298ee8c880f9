#include "engine/port.h"

void port_init(struct input_port *port, const struct signal_table *signals)
{
    *port = (struct input_port){0};
    for (int slot = 0; slot < signals->input_count; slot++)
        port->value[slot] = signals->at[slot].row->initial;
}

void port_write(struct input_port *port, const struct signal_table *signals, const double *value,
                slot_mask mask, slot_mask forces)
{
    for (int i = 0; i < signals->command_count; i++) {
        if (port_sees_rise(port, value, mask & port->given, signals->command_slots[i])) {
            port->counts.edges[i]++;
            port->counts.all_edges++;
        }
    }
    port->counts.run_edges += port_sees_rise(port, value, mask & port->given, COMMON_SLOT(run));
    bool beats = port_sees_beat(port, value, mask);
    FOR_EACH_BIT (slot, mask)
        port->value[slot] = value[slot];
    port->given |= mask;
    port_count_write(port, beats, forces);
}

uint64_t port_commands(const struct port_counts *now, const struct port_counts *before)
{
    uint64_t commands = 0;
    for (int i = 0; now->all_edges != before->all_edges && i < MAX_COMMANDS; i++)
        commands |= now->edges[i] != before->edges[i] ? BIT(i) : 0;
    return commands;
}
