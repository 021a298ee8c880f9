#include "reference/key_reference.h"

#include <stdio.h>
#include <string.h>

#include "config/config.h"
#include "model/lookup.h"
#include "model/lowpass.h"
#include "schema/value.h"
#include "schema/walk.h"

/* One key, in words. A column that does not apply is "". */
struct entry {
    const char *key, *type, *unit, *fallback, *range, *help;
    bool needs_restart;
};

struct format {
    void (*section)(const char *title, const char *about);
    void (*entry)(const struct entry *entry);
};

/* Rows that many keys share, and that get one section for all of them. */
static const struct shape {
    const struct param *rows;
    const char *type, *title, *about;
} shapes[] = {
    {table_rows, "table", "Tables",
     "The keys of every table: straight lines between its points, flat outside them. A bare "
     "number is a table of one point"},
    {lowpass_rows, "low-pass", "Low-pass filters", "The keys of every low-pass filter"},
};

static const struct shape *shape_of(const struct param *row)
{
    for (int i = 0; i < COUNT_OF(shapes); i++)
        if (row->members == shapes[i].rows)
            return &shapes[i];
    return NULL;
}

static const char *type_of(const struct param *row)
{
    static const char *const names[] = {
        [PARAM_NUMBER] = "number",   [PARAM_DURATION] = "duration", [PARAM_INTEGER] = "integer",
        [PARAM_BOOL] = "boolean",    [PARAM_CHOICE] = "choice",     [PARAM_TEXT] = "text",
        [PARAM_NUMBERS] = "numbers", [PARAM_TEXTS] = "texts",       [PARAM_GROUP] = "section",
        [PARAM_LIST] = "list",
    };
    const struct shape *shape = shape_of(row);
    if (shape)
        return shape->type;
    return row->flags & IDENTIFIER ? "name" : names[row->type];
}

static void print_entry(const struct format *format, const struct param *row, bool needs_restart)
{
    struct buffer range = {0}, help = {0};
    value_describe_range(row, &range);
    if (row->type == PARAM_LIST)
        buffer_printf(&range, " items");

    buffer_printf(&help, "%s", row->help);
    if (row->member_default.key)
        buffer_printf(&help, ". Its %s defaults to %s", row->member_default.key,
                      row->member_default.value);
    if (row->flags & ARITHMETIC)
        buffer_printf(&help, ". Takes arithmetic");
    if (row->flags & IN_PRESETS)
        buffer_printf(&help, ". A preset may override it");
    if (row->alias)
        buffer_printf(&help, ". Also called %s", row->alias);

    const char *fallback = row->flags & REQUIRED ? "required" : row->fallback;
    format->entry(&(struct entry){.key = row->key,
                                  .type = type_of(row),
                                  .unit = row->unit ? row->unit : "",
                                  .fallback = fallback ? fallback : "",
                                  .range = buffer_text(&range),
                                  .help = buffer_text(&help),
                                  .needs_restart = needs_restart || (row->flags & RESTART)});
    buffer_free(&range);
    buffer_free(&help);
}

static void print_section(const struct format *format, const char *title, const char *about,
                          const struct param *rows, bool needs_restart)
{
    format->section(title, about);
    for (; rows->key; rows++)
        print_entry(format, rows, needs_restart);
}

static void print_subsections(const struct format *format, const struct param *group,
                              const char *prefix, bool needs_restart)
{
    for (const struct param *row = group->members; row->key; row++) {
        if (param_is_leaf(row) || shape_of(row) || (row->flags & PRESET_ITEMS))
            continue;
        char path[FULL_PATH_SIZE];
        path_extend(path, prefix, row->key);
        bool is_fixed = needs_restart || (row->flags & RESTART);
        print_section(format, path, row->help, row->members, is_fixed);
        print_subsections(format, row, path, is_fixed);
    }
}

static void print_keys(const struct format *format)
{
    print_section(format, "Top level", "The keys of the file itself", config_root.members, false);
    print_subsections(format, &config_root, "", false);
    for (int i = 0; i < COUNT_OF(shapes); i++)
        print_section(format, shapes[i].title, shapes[i].about, shapes[i].rows, false);
}

static void markdown_section(const char *title, const char *about)
{
    printf("\n### %s\n\n%s.\n\n"
           "| key | type | unit | default | range | restart | meaning |\n"
           "|---|---|---|---|---|---|---|\n",
           title, about);
}

static void markdown_entry(const struct entry *entry)
{
    printf("| `%s` | %s | %s | %s | %s | %s | %s |\n", entry->key, entry->type, entry->unit,
           entry->fallback, entry->range, entry->needs_restart ? "yes" : "", entry->help);
}

void key_reference_print_markdown(void)
{
    print_keys(&(struct format){markdown_section, markdown_entry});
}

/* Prints `text` after `lead`, or nothing if it is empty. */
static void roff_text(const char *lead, const char *text)
{
    if (*text)
        fputs(lead, stdout);
    for (; *text; text++) {
        if (*text == '-' || *text == '\\')
            fputs(*text == '-' ? "\\-" : "\\e", stdout);
        else
            putchar(*text);
    }
}

static void roff_section(const char *title, const char *about)
{
    roff_text(".SS ", title);
    roff_text("\n\\&", about);
    puts(".");
}

static void roff_entry(const struct entry *entry)
{
    roff_text(".TP\n\\fB", entry->key);
    roff_text("\\fR (", entry->type);
    roff_text(", in ", entry->unit);
    roff_text(strcmp(entry->fallback, "required") == 0 ? "; " : "; default ", entry->fallback);
    roff_text("; ", entry->range);
    roff_text("; ", entry->needs_restart ? "restart" : "");
    roff_text(")\n\\&", entry->help);
    puts(".");
}

void key_reference_print_roff(void)
{
    print_keys(&(struct format){roff_section, roff_entry});
}
