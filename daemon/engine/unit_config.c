#include "engine/unit_config.h"

#include <stdio.h>

#include "model/numeric.h"

const char *const source_choices[] = {"modbus", "shm", "none", NULL};

#define OWNER struct watchdog_params
const struct param watchdog_rows[] = {
    {ROW("timeout", DURATION, OWNER, timeout), .fallback = "250ms", RANGE(0, 86400),
     .help = "A source that is silent for longer is fault 1; 0 is off"},
    {ROW("mode", CHOICE, OWNER, mode), .fallback = "heartbeat",
     .choices = (const char *const[]){"heartbeat", "write", NULL},
     .help = "What feeds it: a changed heartbeat, or any write"},
    {0},
};
#undef OWNER

void connect_rows_fill(struct param *rows, const struct signal_table *signals)
{
    for (int slot = 0; slot < signals->input_count; slot++)
        if (signals->at[slot].kind != SIGNAL_COMMAND && slot != COMMON_SLOT(heartbeat))
            *rows++ = (struct param){.key = signals->at[slot].path,
                                     .type = PARAM_TEXT,
                                     .offset = (size_t)slot * PATH_SIZE,
                                     .size = PATH_SIZE,
                                     .help = "Where this input comes from"};
}

void engine_config_add(struct engine_config *config, const struct unit_kind *kind, void *units,
                       int count)
{
    config->kinds[config->kind_count++] = (struct unit_span){kind, config->unit_count, count};
    for (int i = 0; i < count; i++) {
        struct unit_config *unit = (struct unit_config *)((char *)units + i * kind->list.size);
        config->units[config->unit_count++] = unit;
        unit->kind = kind;
        unit->plan.blocks = UINT32_MAX; /* until it is prepared, any signal may be meant */
        unit->plan.first_signal = config->signal_count;
        unit->plan.first_register = kind->first_register + i * kind->register_count;
        unit->plan.first_coil = kind->first_coil + i * WORD_BITS;
        config->signal_count += kind->signals->count;
    }
}

struct preset_path preset_path(const struct unit_config *unit, const char *name)
{
    struct preset_path path;
    snprintf(path.text, sizeof path.text, "%s/presets/%s", unit->name, name);
    return path;
}

/* Rounds up, but 100ms / 1ms is 100 even where the quotient is 100.00000000000001. */
static int64_t ticks_in(double duration, double period)
{
    return (int64_t)ceil(duration / period - 1e-9);
}

void unit_prepare(struct unit_config *unit, uint32_t blocks, double period,
                  double default_retune_time)
{
    struct unit_plan *plan = &unit->plan;
    plan->blocks = blocks | 1;
    plan->stop_ticks = (int64_t)greater((double)ticks_in(unit->stop_time, period), 1);
    plan->retune_ticks =
        ticks_in(isnan(unit->retune_time) ? default_retune_time : unit->retune_time, period);
    for (int slot = 0; slot < unit_table(unit)->input_count; slot++) {
        unsigned flags = unit_has_signal(unit, slot) ? unit_table(unit)->at[slot].flags : 0;
        plan->forces |= flags & FEEDS_WATCHDOG ? BIT(slot) : 0;
        plan->whereabouts |= flags & WHEREABOUTS ? BIT(slot) : 0;
    }
}
