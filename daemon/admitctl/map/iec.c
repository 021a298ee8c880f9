#include "admitctl/map/iec.h"

#include <stdio.h>
#include <stdlib.h>

#include "admitctl/map/iec_name.h"
#include "base/memory.h"
#include "base/number.h"
#include "engine/arm/signals.h"

static const char *iec_type(const struct map_row *row)
{
    static const char *const numbers[] = {
        [TYPE_FLOAT32] = "REAL", [TYPE_FLOAT64] = "LREAL", [TYPE_INT16] = "INT",
        [TYPE_UINT16] = "UINT",  [TYPE_INT32] = "DINT",    [TYPE_UINT32] = "UDINT"};
    enum register_type type = row->field->type;
    bool holds_bits =
        row->field->signal.unit == HEADER_UNIT
            ? row->slot == HEADER_FLAGS
            : row->slot == SLOT_CONTROL_WORD || row->slot == SLOT_STATUS_WORD ||
                  row->slot == row->field->table->input_count + COMMON_OUTPUT(warnings) ||
                  row->slot == row->field->table->input_count + COMMON_OUTPUT(more_warnings) ||
                  (row->field->table == &arm_signal_table &&
                   (row->slot == ARM_SLOT(out.held_by_joints) ||
                    row->slot == ARM_SLOT(out.held_by_walls)));
    if (holds_bits && (type == TYPE_UINT16 || type == TYPE_UINT32))
        return type == TYPE_UINT16 ? "WORD" : "DWORD";
    return numbers[type];
}

static void print_variable(const struct map_row *row, const char *stem)
{
    const struct register_field *field = row->field;
    printf("        " IEC_VALUE_PREFIX "%s : %s; (* %d, %d, %s %s", stem, iec_type(row),
           field->address, FIRST_REFERENCE + field->address, row->is_writable ? "write" : "read",
           row->name.text);
    if (field->scale != 1)
        printf(", one count is %s", number_format(field->scale).text);
    puts(" *)");
}

/* Whether one of the kinds before this one that are in the file has declared the bit. */
static bool is_declared(const struct engine_config *engine, int kind, bool of_control, int bit,
                        const char *name)
{
    for (int earlier = 0; earlier < kind; earlier++) {
        const struct signal_table *table = engine->kinds[earlier].kind->signals;
        const struct word_bits *bits = of_control ? &table->control : &table->status;
        for (int i = 0; engine->kinds[earlier].count && i < bits->count; i++)
            if (bits->at[i].bit == bit && strcmp(table->at[bits->at[i].slot].row->name, name) == 0)
                return true;
    }
    return false;
}

static void print_bit_numbers(const struct engine_config *engine, bool of_control)
{
    const char *prefix = of_control ? "admitControlBit" : "admitStatusBit";
    for (int kind = 0; kind < engine->kind_count; kind++) {
        const struct signal_table *table = engine->kinds[kind].kind->signals;
        const struct word_bits *bits = of_control ? &table->control : &table->status;
        for (int i = 0; engine->kinds[kind].count && i < bits->count; i++) {
            const struct signal_entry *signal = &table->at[bits->at[i].slot];
            struct iec_name name = iec_bit_name(prefix, signal->row->name);
            if (!is_declared(engine, kind, of_control, bits->at[i].bit, signal->row->name))
                printf("            %s : UINT := %d; (* %s *)\n", name.text, bits->at[i].bit,
                       signal->row->name);
        }
    }
}

/*
 * The standard's grammar wants a program in every configuration, and allows one list of globals
 * each to the configuration and to its resource.
 */
void map_print_iec(const struct map_rows *rows, const struct config *config)
{
    struct iec_name *stems = allocate(rows->count, sizeof *stems);
    printf("(* admitd's register map, version %d. Word order %s. Addresses count from 0. *)\n\n"
           "(* Stands in for your own program. *)\n"
           "PROGRAM admitProgram\n"
           "    VAR_EXTERNAL\n"
           "        admit_mapVersion : UINT;\n"
           "    END_VAR\n"
           "    VAR\n"
           "        mapIsKnown : BOOL;\n"
           "    END_VAR\n"
           "    mapIsKnown := admit_mapVersion = %d;\n"
           "END_PROGRAM\n\n"
           "CONFIGURATION admitConfiguration\n"
           "    VAR_GLOBAL\n",
           MAP_VERSION, word_order_names[config->modbus.word_order], MAP_VERSION);
    for (int i = 0; i < rows->count; i++) {
        if (rows->at[i].bit != WHOLE_VALUE)
            continue;
        stems[i] = iec_stem(&rows->at[i], stems, i);
        print_variable(&rows->at[i], stems[i].text);
    }

    puts("    END_VAR\n\n"
         "    RESOURCE admitResource ON PLC\n"
         "        VAR_GLOBAL CONSTANT");
    print_bit_numbers(&config->engine, true);
    print_bit_numbers(&config->engine, false);
    for (int i = 0; i < rows->count; i++)
        if (rows->at[i].bit == WHOLE_VALUE)
            printf("            " IEC_ADDRESS_PREFIX "%s : UINT := %d;\n", stems[i].text,
                   rows->at[i].field->address);
    printf("        END_VAR\n\n"
           "        TASK admitTask(INTERVAL := T#%gms, PRIORITY := 0);\n"
           "        PROGRAM admitInstance WITH admitTask : admitProgram;\n"
           "    END_RESOURCE\n"
           "END_CONFIGURATION\n",
           config->period * 1e3);
    free(stems);
}
