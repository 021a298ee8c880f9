#include "admitctl/map/iec.h"

#include <stdio.h>
#include <stdlib.h>

#include "admitctl/map/iec_name.h"
#include "base/memory.h"
#include "base/number.h"
#include "engine/axis/signals.h"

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
                  row->slot == row->field->table->input_count + COMMON_OUTPUT(more_warnings);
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

/* Other kinds of unit have some of the axis's bits, in the same places. */
static void print_bit_numbers(const struct word_bits *bits, const char *prefix)
{
    for (const struct word_bit *bit = bits->at; bit < bits->at + bits->count; bit++) {
        const char *name = axis_signal_table.at[bit->slot].row->name;
        printf("            %s : UINT := %d; (* %s *)\n", iec_bit_name(prefix, name).text, bit->bit,
               name);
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
    print_bit_numbers(&axis_signal_table.control, "admitControlBit");
    print_bit_numbers(&axis_signal_table.status, "admitStatusBit");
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
