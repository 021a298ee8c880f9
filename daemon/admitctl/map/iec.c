#include "admitctl/map/iec.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"

/* Appends letters and digits, and one underscore for each run of anything else. */
static void append_words(struct buffer *name, const char *text)
{
    for (bool starts_word = true; *text; text++) {
        bool is_kept = isascii(*text) && isalnum((unsigned char)*text);
        if (is_kept)
            buffer_printf(name, "%s%c", starts_word ? "_" : "", *text);
        starts_word = !is_kept;
    }
}

static bool is_taken(const struct buffer *names, int count, const char *name)
{
    for (int i = 0; i < count; i++)
        if (strcasecmp(buffer_text(&names[i]), name) == 0)
            return true;
    return false;
}

/*
 * What follows a prefix, which keeps keywords and leading digits harmless. The language ignores
 * case and forbids doubled underscores, so distinct paths can collide: the later gets its address.
 */
static void choose_name(struct buffer *names, int index, const struct map_row *row)
{
    struct buffer *name = &names[index];
    int address = row->field->address;
    if (address >= USER_REGISTERS_FIRST && address < USER_REGISTERS_END)
        append_words(name, "user");

    /* Some compilers take only short names, and the admittance model's are unique without it. */
    struct signal_path path = row->name;
    static const char model[] = "/admittance";
    char *below_axis = strchr(path.text, '/');
    if (below_axis && strncmp(below_axis, model, strlen(model)) == 0)
        memset(below_axis, '/', strlen(model));
    append_words(name, path.text);

    while (is_taken(names, index, buffer_text(name)))
        buffer_printf(name, "_%d", address);
}

static const char *iec_type(const struct map_row *row)
{
    static const char *const numbers[] = {
        [TYPE_FLOAT32] = "REAL", [TYPE_FLOAT64] = "LREAL", [TYPE_INT16] = "INT",
        [TYPE_UINT16] = "UINT",  [TYPE_INT32] = "DINT",    [TYPE_UINT32] = "UDINT"};
    enum register_type type = row->field->type;
    bool holds_bits = row->field->signal.axis == HEADER_AXIS
                          ? row->slot == HEADER_FLAGS
                          : row->slot == SLOT_CONTROL_WORD || row->slot == SLOT_STATUS_WORD ||
                                row->slot == SLOT(out.warnings);
    if (holds_bits && (type == TYPE_UINT16 || type == TYPE_UINT32))
        return type == TYPE_UINT16 ? "WORD" : "DWORD";
    return numbers[type];
}

static void print_variable(const struct map_row *row, const char *name)
{
    const struct register_field *field = row->field;
    printf("    admit%s : %s; (* %d, %d, %s %s", name, iec_type(row), field->address,
           FIRST_REFERENCE + field->address, row->is_writable ? "write" : "read", row->name.text);
    if (field->scale != 1)
        printf(", one count is %s", number_format(field->scale).text);
    puts(" *)");
}

static void print_bit_numbers(void)
{
    FOR_EACH_BIT (slot, word_bits.control_slots | word_bits.status_slots) {
        const struct signal *signal = signal_table[slot].row;
        printf("    admit%sBit_%s : UINT := %d;\n", slot < INPUT_COUNT ? "Control" : "Status",
               signal->name, signal->bit);
    }
}

void map_print_iec(const struct map_rows *rows, enum word_order order)
{
    struct buffer *names = allocate(rows->count, sizeof *names);
    printf("(* admitd's register map, version %d. Word order %s. Addresses count from 0. *)\n"
           "VAR_GLOBAL\n",
           MAP_VERSION, word_order_names[order]);
    for (int i = 0; i < rows->count; i++) {
        if (rows->at[i].bit != WHOLE_VALUE)
            continue;
        choose_name(names, i, &rows->at[i]);
        print_variable(&rows->at[i], buffer_text(&names[i]));
    }

    puts("END_VAR\n\nVAR_GLOBAL CONSTANT");
    print_bit_numbers();
    for (int i = 0; i < rows->count; i++) {
        if (names[i].size)
            printf("    admitAt%s : UINT := %d;\n", names[i].data, rows->at[i].field->address);
        buffer_free(&names[i]);
    }
    puts("END_VAR");
    free(names);
}
