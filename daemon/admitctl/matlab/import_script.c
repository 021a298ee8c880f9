#include "admitctl/matlab/import_script.h"

#include <stdlib.h>
#include <string.h>

#include "admitctl/matlab/reader.h"
#include "base/memory.h"
#include "base/number.h"
#include "model/actuator/params.h"
#include "schema/value.h"

/* What add_block or set_param gives one parameter. It outranks a variable of that name. */
struct setting {
    long line; /* 0: there is none */
    char *block, *argument;
    bool failed;
    struct error failure;
    double value; /* unless the argument is a string, which Simulink evaluates after the script */
};

struct import {
    const char *name;
    struct script script;
    struct setting *settings; /* one for each of actuator_rows */
    struct actuator_section section;
};

static bool is_string(const char *argument)
{
    size_t length = strlen(argument);
    return length >= 2 && strchr("'\"", argument[0]) && argument[length - 1] == argument[0];
}

static char *copy_trimmed(const char *start, const char *end)
{
    start += strspn(start, " \t");
    while (end > start && strchr(" \t", end[-1]))
        end--;
    struct buffer copy = {0};
    buffer_append(&copy, start, end > start ? end - start : 0);
    return copy.data;
}

/* `*next` is at the parenthesis or comma before an argument. For the caller to free; NULL at the
 * end. */
static char *next_argument(const struct script_statement *statement, const char **next)
{
    if (**next != '(' && **next != ',')
        return NULL;
    const char *start = *next + 1, *end = start;
    while (*end && script_level_at(statement, end) > (*end == ',' ? 1 : 0))
        end++;
    *next = end;
    return copy_trimmed(start, end);
}

/* The number in num2str(NUMBER, ...) or mat2str(NUMBER, ...), or else the whole argument. */
static char *without_formatting(const char *argument)
{
    const char *open = strchr(argument, '('), *end = strchr(argument, '\0');
    if (!open || !script_starts_with(argument, "num2str mat2str string") || end[-1] != ')')
        return duplicate(argument);
    const char *comma = strchr(open, ',');
    return copy_trimmed(open + 1, comma ? comma : end - 1);
}

static void record_setting(struct script *script, struct setting *setting, long line,
                           const char *block, const char *argument)
{
    if (setting->line && strcmp(block, setting->block) != 0 &&
        strcmp(argument, setting->argument) != 0) {
        error_set(&setting->failure,
                  "line %ld sets it differently on another block; keep one actuator in the script",
                  setting->line);
        setting->failed = true;
    } else if (script->depth) {
        error_set(&setting->failure, "it is set inside the condition or loop of line %ld",
                  script->outer_line);
        setting->failed = true;
    } else if (!is_string(argument)) {
        char *number = without_formatting(argument);
        setting->failed =
            !workspace_evaluate(&script->workspace, number, &setting->value, &setting->failure);
        free(number);
    }
    free(setting->block);
    free(setting->argument);
    setting->line = line;
    setting->block = duplicate(block);
    setting->argument = duplicate(argument);
}

static struct setting *setting_named(struct import *import, const char *argument)
{
    for (const struct param *row = actuator_rows; is_string(argument) && row->key; row++)
        if (row->alias && strlen(argument) == strlen(row->alias) + 2 &&
            !strncasecmp(argument + 1, row->alias, strlen(row->alias)))
            return &import->settings[row - actuator_rows];
    return NULL;
}

/* Reads add_block(SOURCE, BLOCK, NAME, VALUE, ...) and set_param(BLOCK, NAME, VALUE, ...). */
static void observe_call(struct script *script, const struct script_statement *statement)
{
    const char *text = statement->text.data;
    const char *call = strstr(text, "add_block") ?: strstr(text, "set_param");
    if (!call || script_level_at(statement, call) ||
        !script_starts_with(call, "add_block set_param"))
        return;
    const char *next = strchrnul(call, '(');
    if (script_starts_with(call, "add_block"))
        free(next_argument(statement, &next));
    char *block = next_argument(statement, &next);
    for (char *name; (name = next_argument(statement, &next));) {
        char *argument = next_argument(statement, &next);
        struct setting *setting = setting_named(script->context, name);
        if (argument && setting && !setting->failed)
            record_setting(script, setting, statement->line, block, argument);
        free(name);
        free(argument);
    }
    free(block);
}

static bool evaluate_setting(struct import *import, const struct setting *setting, double *value,
                             struct error *error)
{
    if (setting->failed)
        return FAIL(error, "%s", setting->failure.text);
    *value = setting->value;
    if (!is_string(setting->argument))
        return true;
    char *expression = copy_trimmed(setting->argument + 1, strchr(setting->argument, '\0') - 1);
    bool known = workspace_evaluate(&import->script.workspace, expression, value, error);
    free(expression);
    return known;
}

/* `*line` is where the script sets the parameter, or 0 if it does not. */
static bool take_parameter(struct import *import, const struct param *row, long *line,
                           struct error *error)
{
    const struct setting *setting = &import->settings[row - actuator_rows];
    const struct script_variable *variable = workspace_find(&import->script.workspace, row->alias);
    void *field = param_field(row, &import->section);
    double value;
    bool known;
    if (setting->line) {
        *line = setting->line;
        known = evaluate_setting(import, setting, &value, error);
    } else if (variable) {
        *line = variable->line;
        value = variable->value;
        known = !variable->doubt || FAIL(error, "%s", variable->doubt);
    } else {
        *line = 0;
        return !row->fallback || value_parse(row, row->fallback, field, error);
    }
    if (known && value_parse(row, number_format(value).text, field, error))
        return true;
    error_prefix(error, "%s:%ld: %s%s: ", import->name, *line, row->alias,
                 known ? "" : " cannot be worked out");
    return false;
}

static bool refuse_unrelated(const char *name, struct error *error)
{
    struct buffer names = {0};
    for (const struct param *row = actuator_rows; row->key; row++)
        if (row->alias)
            buffer_printf(&names, "%s%s", names.size ? ", " : "", row->alias);
    error_set(error, "%s: the script sets none of the actuator's parameters: %s", name,
              buffer_text(&names));
    buffer_free(&names);
    return false;
}

static bool write_section(struct import *import, struct buffer *yaml, struct buffer *notes,
                          struct error *error)
{
    /* Indented to stand under "  - name: x". */
    buffer_printf(yaml, "    actuator:\n");
    long last_line = 0, limit_line = 0;
    const struct actuator_params *params = &import->section.params;
    for (const struct param *row = actuator_rows; row->key; row++) {
        long line;
        if (!row->alias)
            continue;
        if (!take_parameter(import, row, &line, error))
            return false;
        if (!line) {
            buffer_printf(notes, "%s: %s is not set, so %s keeps its default\n", import->name,
                          row->alias, row->key);
            continue;
        }
        const void *field = param_field(row, &import->section);
        buffer_printf(yaml, "      %s: ", row->key);
        value_format(row, field, yaml);
        buffer_printf(yaml, "  # %s\n", row->alias);
        last_line = line;
        if (field == &params->min_deflection || field == &params->max_deflection)
            limit_line = line;
    }
    if (!last_line)
        return refuse_unrelated(import->name, error);
    if (params->min_deflection >= params->max_deflection)
        return FAIL(error, "%s:%ld: fin_min (%g) must be below fin_max (%g)", import->name,
                    limit_line, params->min_deflection, params->max_deflection);
    buffer_printf(
        yaml, "      # substeps and samplingTime do not cross: Simulink's block has neither.\n");
    if (import->script.unfollowed_line)
        buffer_printf(notes,
                      "%s:%ld: this is not executed; check that it changes none of the values\n",
                      import->name, import->script.unfollowed_line);
    return true;
}

bool import_script(const char *name, const char *utf8, struct buffer *yaml, struct buffer *notes,
                   struct error *error)
{
    int rows = 1;
    while (actuator_rows[rows].key)
        rows++;
    struct import import = {
        .name = name,
        .script = {.observe = observe_call, .context = &import},
        .settings = allocate(rows, sizeof *import.settings),
    };
    bool done = script_read(&import.script, name, utf8, error) &&
                write_section(&import, yaml, notes, error);
    workspace_clear(&import.script.workspace);
    for (int i = 0; i < rows; i++) {
        free(import.settings[i].block);
        free(import.settings[i].argument);
    }
    free(import.settings);
    return done;
}
