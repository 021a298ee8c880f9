#include "arm64/unit_inputs.h"

#include <string.h>

#include "model/numeric.h"

static void put(struct unit_frame *frame, int slot, double value)
{
    frame->value[slot] = value;
    frame->given |= BIT(slot);
}

static double some_value(const struct signal_entry *signal, struct random *random)
{
    if (signal->kind != SIGNAL_NUMBER)
        return random_below(random, 2);
    if (random_chance(random, 0.02))
        return NAN;
    if (random_chance(random, 0.5))
        return signal->row->initial;
    const char *unit = signal->row->unit ? signal->row->unit : "";
    double size = strcmp(unit, "N") == 0 ? 40 : strcmp(unit, "N m") == 0 ? 2 : 0.5;
    return random_between(random, greater(signal->min, -size), size);
}

/* The machine is a little off the last tick's setpoint. */
static void report(struct unit_frame *frame, const struct engine *engine, int index,
                   struct random *random)
{
    const struct unit_config *unit = engine->units[index].config;
    for (int slot = unit_table(unit)->input_count; slot < unit_table(unit)->count; slot++) {
        struct signal_ref position = {index, slot}, input;
        if ((unit_table(unit)->at[slot].flags & POSITION) && unit_has_signal(unit, slot) &&
            unit->kind->whereabouts(engine->config, position, &input))
            put(frame, input.slot,
                engine_signal(engine, position) + random_between(random, -1e-4, 1e-4));
    }
}

void unit_inputs_advance(struct unit_frame *frame, const struct engine *engine, int index,
                         bool reports, struct random *random)
{
    const struct unit *unit = &engine->units[index];
    const struct unit_plan *plan = &unit->config->plan;
    const struct signal_table *table = unit_table(unit->config);
    FOR_EACH_BIT (slot, plan->forces)
        if (!(frame->given & BIT(slot)) ||
            random_chance(random, isnan(frame->value[slot]) ? 0.1 : 0.003))
            put(frame, (int)slot, some_value(&table->at[slot], random));
    int slot = COMMON_INPUT_COUNT + random_below(random, table->input_count - COMMON_INPUT_COUNT);
    if (random_chance(random, 0.03) && !(table->at[slot].flags & WHEREABOUTS) &&
        unit_has_signal(unit->config, slot))
        put(frame, slot, some_value(&table->at[slot], random));
    if (reports && unit->out->valid && unit->config->kind->whereabouts)
        report(frame, engine, index, random);

    /* A guarded start needs run to rise. */
    bool runs = frame->value[COMMON_SLOT(run)] != 0;
    if (random_chance(random, runs && unit->out->running ? 0.001 : 0.03))
        runs = !runs;
    put(frame, COMMON_SLOT(run), runs);
    frame->commands = unit->out->faulted ? BIT(COMMAND_CLEAR_FAULT)
                      : random_chance(random, 0.002)
                          ? BIT(random_below(random, table->command_count))
                          : 0;
}
