#include <stdio.h>
#include <string.h>

#include "admitctl/command.h"
#include "admitctl/map/iec.h"
#include "base/number.h"
#include "config/load.h"

#define PARAGRAPH_REGISTERS 100

static const char *type_name(const struct map_row *row)
{
    return row->bit == WHOLE_VALUE ? register_type_names[row->field->type] : "bit";
}

static const char *access_name(const struct map_row *row)
{
    return row->is_writable ? "write" : "read";
}

static void print_table_row(const struct map_row *row, int name_width)
{
    const struct register_field *field = row->field;
    if (row->bit == WHOLE_VALUE)
        printf("%7d  %5d  %-6s  %-8s", field->address, FIRST_REFERENCE + field->address,
               access_name(row), type_name(row));
    else
        printf("%16s%-6s  bit %-4d", "", access_name(row), row->bit);

    struct buffer note = {0};
    if (row->bit != WHOLE_VALUE)
        buffer_printf(&note, "%s %d", field->is_input ? "coil" : "discrete input", row->coil);
    else if (field->scale != 1)
        buffer_printf(&note, "%s%s%s a count", number_format(field->scale).text,
                      *row->unit ? " " : "", row->unit);
    else
        buffer_printf(&note, "%s", field->signal.unit == HEADER_UNIT ? row->help : row->unit);
    printf(" %-*s%s\n", note.size ? name_width + 2 : 0, row->name.text, buffer_text(&note));
    buffer_free(&note);
}

static void print_table(const struct map_rows *rows, const struct config *config)
{
    int name_width = 0;
    for (int i = 0; i < rows->count; i++) {
        int width = (int)strlen(rows->at[i].name.text);
        name_width = width > name_width ? width : name_width;
    }
    printf("Register map version %d, word order %s. Addresses count from 0.\n\n"
           "address  4xxxx  access  type     %-*s  note\n",
           MAP_VERSION, word_order_names[config->modbus.word_order], name_width, "signal");
    for (int i = 0; i < rows->count; i++) {
        int block = rows->at[i].field->address / PARAGRAPH_REGISTERS;
        if (i > 0 && block != rows->at[i - 1].field->address / PARAGRAPH_REGISTERS)
            putchar('\n');
        print_table_row(&rows->at[i], name_width);
    }
}

/*
 * ASCII only, since a spreadsheet guesses the encoding. It cannot take a name for a number, a date
 * or a formula: a path ends in a word, and no unit's name starts with a sign.
 */
static void print_text_cell(const char *text)
{
    static const char squared[] = "²";
    fputs(",\"", stdout);
    while (*text) {
        bool is_squared = strncmp(text, squared, strlen(squared)) == 0;
        if (is_squared || *text == '"')
            fputs(is_squared ? "^2" : "\"\"", stdout);
        else
            putchar(*text);
        text += is_squared ? strlen(squared) : 1;
    }
    putchar('"');
}

static void print_csv(const struct map_rows *rows, const struct config *config)
{
    (void)config;
    puts("address,reference,bit,bitAddress,access,type,scale,signal,unit,description");
    for (const struct map_row *row = rows->at; row < rows->at + rows->count; row++) {
        printf("%d,%d,", row->field->address, FIRST_REFERENCE + row->field->address);
        if (row->bit == WHOLE_VALUE)
            putchar(',');
        else
            printf("%d,%d", row->bit, row->coil);
        printf(",%s,%s,%s", access_name(row), type_name(row),
               number_format(row->field->scale).text);
        print_text_cell(row->name.text);
        print_text_cell(row->unit);
        print_text_cell(row->help);
        putchar('\n');
    }
}

static const struct map_format {
    const char *name;
    void (*print)(const struct map_rows *rows, const struct config *config);
} formats[] = {{"table", print_table}, {"csv", print_csv}, {"iec", map_print_iec}};

static const struct map_format *find_format(const char *name)
{
    for (int i = 0; i < COUNT_OF(formats); i++)
        if (!name || strcmp(formats[i].name, name) == 0)
            return &formats[i];
    return NULL;
}

static enum exit_status run(const struct invocation *call)
{
    const char *file = call->operands[0], *format_name = option_value(call, "format");
    const struct map_format *format = find_format(format_name);
    if (!format)
        return usage_error(call, "--format must be table, csv or iec, not '%s'", format_name);
    struct error error;
    struct config *config = config_load_file(file, FOR_MACHINE, &error);
    if (!config)
        return refuse(&error);
    if (!config->modbus.present) {
        config_free(config);
        error_set(&error, "%s: there is no modbus section, so no registers are served", file);
        return refuse(&error);
    }

    struct map_rows rows;
    map_rows_init(&rows, config);
    format->print(&rows, config);
    map_rows_free(&rows);
    config_free(config);
    return EXIT_DONE;
}

const struct command map_command = {
    .name = "map",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Print the Modbus registers that a configuration serves",
    .options =
        (const struct command_option[]){
            {"format", 0, "FORMAT",
             "table (the default), csv, or iec for IEC 61131-3 declarations"},
            {0},
        },
    .run = run,
};
