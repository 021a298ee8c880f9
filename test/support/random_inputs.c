#include "support/random_inputs.h"

#include <math.h>

#include "base/macros.h"

#define HUM_TICKS 17

static double some_value(struct random *random, int slot)
{
    if (axis_signal_table.at[slot].kind != SIGNAL_NUMBER)
        return random_chance(random, slot == SLOT(in.admittance.connect_spring) ? 0.7 : 0.1);
    if (random_chance(random, 0.02))
        return NAN;
    return axis_signal_table.at[slot].row->initial == 1 ? random_between(random, 0.1, 5)
                                                        : random_between(random, -0.2, 0.2);
}

static void disturb(struct random_inputs *inputs, int axis, int tick)
{
    struct random *random = &inputs->random;
    struct unit_frame *frame = &inputs->frame.units[axis];
    if (random_chance(random, 0.02)) {
        /* The inputs for contact would keep most axes out of their lanes. */
        int first = SLOT(in.admittance),
            slot = first + random_below(random, SLOT(in.contact) - first);
        frame->value[slot] = some_value(random, slot);
    }
    if (random_chance(random, 0.004))
        inputs->pushes[axis] = random_between(random, -20, 20);
    if (tick == 0 || random_chance(random, 0.005))
        frame->value[SLOT(in.unit.run)] = random_chance(random, 0.9);
    frame->value[SLOT(in.admittance.measured_torque)] =
        inputs->pushes[axis] + 0.3 * (tick % HUM_TICKS) + random_between(random, -0.05, 0.05);
    frame->events = 0;
    frame->commands = random_chance(random, 0.01)
                          ? BIT(random_below(random, axis_signal_table.command_count))
                          : 0;
}

void random_inputs_advance(struct random_inputs *inputs, int axis_count, int tick)
{
    for (int axis = 0; axis < axis_count; axis++)
        disturb(inputs, axis, tick);
}
