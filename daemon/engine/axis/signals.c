#include "engine/axis/signals.h"

#include "schema/warning.h"

#define INPUT(name, member) SIGNAL(name, NUMBER, struct contact_inputs, member)
const struct signal contact_input_rows[] = {
    {INPUT("forceTarget", force_target), .unit = "N", AT(26, ZERO_WHEN_BAD | PERISHABLE),
     .warning = WARNING(BAD_FORCE_TARGET),
     .help = "The force to press with, toward rising positions; 0 is off. Needs forceControl"},
    {INPUT("payloadMass", payload_mass), .unit = "kg", AT(28, 0), NOT_NEGATIVE,
     .warning = WARNING(BAD_PAYLOAD), .help = "What is being carried; its weight is taken out"},
    {INPUT("slowPositive", slow_positive), AT(30, 0), RANGE(0, 1), .warning = WARNING(BAD_SLOW),
     .help = "The share of the speed limit to give up toward rising positions; 0 to 1"},
    {INPUT("slowNegative", slow_negative), AT(32, 0), RANGE(0, 1), .warning = WARNING(BAD_SLOW),
     .help = "The same toward falling positions"},
    {0},
};

#define OUTPUT(name, kind, member) SIGNAL(name, kind, struct contact_outputs, member)
const struct signal contact_output_rows[] = {
    {OUTPUT("inContact", FLAG, in_contact), AT_BIT(50, 7, 0),
     .help = "forceTarget has found a surface"},
    {OUTPUT("addedDamping", NUMBER, added_damping), .unit = "N s/m", AT(90, 0),
     .help = "The stabilizer's part of dampingCoefficient"},
    {0},
};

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
        {contact_input_rows, SLOT(in.contact), BLOCK_ADMITTANCE, "", 0},
        {contact_output_rows, SLOT(out.contact), BLOCK_ADMITTANCE, "", 0},
    };
    signal_table_begin(&axis_signal_table);
    for (int i = 0; i < COUNT_OF(blocks); i++)
        signal_table_add(&axis_signal_table, blocks[i]);
    signal_table_end(&axis_signal_table);
}
