#include "engine/port.h"

#include "base/macros.h"

void port_init(struct input_port *port)
{
    *port = (struct input_port){0};
    for (int slot = 0; slot < INPUT_COUNT; slot++)
        port->value[slot] = signal_table[slot].row->initial;
}

static bool rises(const struct input_port *port, const double *value, uint32_t mask, int slot)
{
    return (mask & BIT(slot)) && port->value[slot] == 0 && value[slot] != 0 &&
           isfinite(value[slot]);
}

void port_write(struct input_port *port, const double value[INPUT_COUNT], uint32_t mask,
                bool force_counts)
{
    for (int i = 0; i < COMMAND_COUNT; i++)
        port->counts.edges[i] += rises(port, value, mask & port->given, SLOT(in.reset) + i);
    port->counts.run_edges += rises(port, value, mask & port->given, SLOT(in.run));

    int heartbeat = SLOT(in.heartbeat);
    bool beats = !port->given || rises(port, value, mask, SLOT(in.run)) ||
                 ((mask & BIT(heartbeat)) && isfinite(value[heartbeat]) &&
                  value[heartbeat] != port->value[heartbeat]);

    FOR_EACH_BIT (slot, mask)
        port->value[slot] = value[slot];
    port->given |= mask;

    if (!force_counts || isfinite(port->value[SLOT(in.admittance.measured_torque)])) {
        port->counts.writes++;
        port->counts.beats += beats;
    }
}

uint64_t port_commands(const struct port_counts *now, const struct port_counts *before)
{
    uint64_t events = 0;
    for (int i = 0; i < COMMAND_COUNT; i++)
        if (now->edges[i] != before->edges[i])
            events |= BIT(i);
    return events;
}
