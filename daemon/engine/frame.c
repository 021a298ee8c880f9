#include "engine/frame.h"

void frame_init(struct input_frame *frame, const struct engine_config *config)
{
    *frame = (struct input_frame){.elapsed = config->period};
    for (int axis = 0; axis < config->axis_count; axis++) {
        for (int slot = 0; slot < INPUT_COUNT; slot++)
            frame->axes[axis].value[slot] = signal_table[slot].row->initial;
        frame->axes[axis].value[SLOT(in.run)] = axis_always_runs(&config->axes[axis].plan);
    }
}
