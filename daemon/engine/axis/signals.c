#include "engine/axis/signals.h"

static struct signal_entry entries[AXIS_SIGNAL_COUNT];

struct signal_table axis_signal_table = {.input_count = AXIS_INPUT_COUNT,
                                         .count = AXIS_SIGNAL_COUNT,
                                         .first_output_register = 50,
                                         .at = entries};

__attribute__((constructor(SIGNAL_TABLE_PRIORITY))) static void fill_table(void)
{
    static const struct signal_rows blocks[] = {
        {admittance_input_rows, SLOT(in.admittance), BLOCK_ADMITTANCE, "admittance/", 0},
        {admittance_output_rows, SLOT(out.admittance), BLOCK_ADMITTANCE, "admittance/", 0},
        {sensor_output_rows, SLOT(out.sensor), BLOCK_ADMITTANCE, "", 0},
        {actuator_input_rows, SLOT(in.actuator), BLOCK_ACTUATOR, "actuator/", 0},
        {actuator_output_rows, SLOT(out.actuator), BLOCK_ACTUATOR, "actuator/", 0},
    };
    signal_table_begin(&axis_signal_table);
    for (int i = 0; i < COUNT_OF(blocks); i++)
        signal_table_add(&axis_signal_table, blocks[i]);
    signal_table_end(&axis_signal_table);
}
