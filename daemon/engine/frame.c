#include "engine/frame.h"

void frame_init(struct input_frame *frame, const struct engine_config *config)
{
    frame->elapsed = config->period;
    frame->lateness = 0;
    frame->shutdown = false;
    for (int i = 0; i < config->unit_count; i++) {
        const struct signal_table *table = unit_table(config->units[i]);
        frame->units[i] = (struct unit_frame){0};
        for (int slot = 0; slot < table->input_count; slot++)
            frame->units[i].value[slot] = table->at[slot].row->initial;
        frame->units[i].value[COMMON_SLOT(run)] = unit_always_runs(config->units[i]);
    }
}
