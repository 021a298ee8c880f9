#include "admitctl/matlab/import_script.h"

#include <math.h>

#include "admitctl/matlab/reader.h"

struct import {
    const char *name;
    struct script_workspace *workspace;
    struct script_blocks blocks;
    struct error *error;
};

struct source {
    double value; /* NaN if the script does not set it */
    long line;
};

static bool refuse_value(const struct import *import, int index, long line, const char *verdict)
{
    const char *alias = actuator_rows[index].alias;
    if (line)
        error_prefix(import->error, "%s:%ld: %s%s: ", import->name, line, alias, verdict);
    else
        error_prefix(import->error, "--set %s%s: ", alias, verdict);
    return false;
}

/* What a block is given outranks the variable of that name. `block` may be NULL. */
static bool take_value(const struct import *import, const struct script_block *block, int index,
                       struct source *source)
{
    const struct block_setting *setting = block ? &block->settings[index] : NULL;
    struct script_variable *variable =
        workspace_find(import->workspace, actuator_rows[index].alias);
    bool is_set = setting && setting->line, is_given = !is_set && variable && !variable->line;
    const char *doubt = NULL;
    bool known = true;
    *source = (struct source){NAN, 0};
    if (import->blocks.doubt.line && !is_given) {
        source->line = import->blocks.doubt.line;
        doubt = import->blocks.doubt.text;
    } else if (is_set) {
        source->line = setting->line;
        doubt = setting->is_doubt ? setting->text : NULL;
        known = doubt ||
                workspace_evaluate(import->workspace, setting->text, &source->value, import->error);
    } else if (variable) {
        *source = (struct source){variable->value, variable->line};
        doubt = variable->doubt;
        variable->is_used = true;
    } else if (import->workspace->unseen_line) {
        source->line = import->workspace->unseen_line;
        known = FAIL(import->error,
                     "only this statement, which is not executed, may set it; give it with "
                     "--set %s=VALUE",
                     actuator_rows[index].alias);
    } else {
        return true;
    }
    if (doubt)
        known = FAIL(import->error, "%s", doubt);
    if (!known)
        return refuse_value(import, index, source->line, " cannot be worked out");
    return section_check_value(index, &source->value, import->error) ||
           refuse_value(import, index, source->line, "");
}

static bool is_actuator(const struct script_block *block)
{
    bool has_setting = false;
    for (int i = 0; i < BLOCK_VALUES; i++)
        has_setting |= block->settings[i].line != 0;
    return block->kind == NONLINEAR_ACTUATOR || (block->kind == OTHER_BLOCK && has_setting);
}

/* The first block that is the actuator, or NULL. Beside a linear one it must be so beyond doubt. */
static bool find_actuator(const struct import *import, const struct script_block **actuator)
{
    const struct script_block *linear = NULL, *added = NULL;
    for (const struct script_block *block = import->blocks.first; block; block = block->next) {
        linear = block->kind == LINEAR_ACTUATOR ? block : linear;
        if (!is_actuator(block))
            continue;
        if (block->source_is_doubtful)
            return FAIL(import->error, "%s:%ld: the kind of block that this adds is not known",
                        import->name, block->line);
        *actuator = *actuator ?: block;
        added = block->is_added ? block : added;
    }
    return !linear || added ||
           FAIL(import->error,
                "%s:%ld: this adds a Linear Second-Order Actuator; only the nonlinear one, which "
                "has limits, is imported",
                import->name, linear->line);
}

static bool agrees(const struct import *import, const struct script_block *first,
                   const struct script_block *block, const struct source *sources)
{
    for (int i = 0; i < BLOCK_VALUES; i++) {
        struct source other;
        if (!take_value(import, block, i, &other))
            return false;
        if (other.value != sources[i].value && !(isnan(other.value) && isnan(sources[i].value))) {
            error_set(import->error,
                      "line %ld sets it differently on what may be another block; keep one "
                      "actuator in the script, or import the saved model",
                      first->settings[i].line ?: first->line);
            return refuse_value(import, i, block->settings[i].line ?: block->line,
                                " cannot be worked out");
        }
    }
    return true;
}

static bool refuse_unrelated(const struct import *import)
{
    struct buffer names = {0};
    for (int i = 0; i < BLOCK_VALUES; i++)
        buffer_printf(&names, "%s%s", i ? ", " : "", actuator_rows[i].alias);
    error_set(import->error, "%s: the script sets none of the actuator's parameters: %s",
              import->name, buffer_text(&names));
    buffer_free(&names);
    return false;
}

static bool write_actuator(const struct import *import, struct buffer *yaml, struct buffer *notes)
{
    const struct script_block *actuator = NULL;
    struct source sources[BLOCK_VALUES];
    if (!find_actuator(import, &actuator))
        return false;
    for (int i = 0; i < BLOCK_VALUES; i++)
        if (!take_value(import, actuator, i, &sources[i]))
            return false;
    for (const struct script_block *block = actuator; block; block = block->next)
        if (is_actuator(block) && !agrees(import, actuator, block, sources))
            return false;

    double values[BLOCK_VALUES];
    bool sets_any = false;
    for (int i = 0; i < BLOCK_VALUES; i++) {
        const struct param *row = &actuator_rows[i];
        values[i] = sources[i].value;
        if (isnan(values[i]) && actuator && actuator->kind == NONLINEAR_ACTUATOR &&
            block_default(i) != yaml_default(i)) {
            values[i] = block_default(i);
            buffer_printf(notes, "%s: %s is not set, so it has the block's default, %g\n",
                          import->name, row->alias, values[i]);
        } else if (isnan(values[i])) {
            buffer_printf(notes, "%s: %s is not set, so %s keeps its default\n", import->name,
                          row->alias, row->key);
        }
        sets_any |= !isnan(values[i]);
    }
    if (!sets_any)
        return refuse_unrelated(import);
    if (section_write(values, yaml, import->error))
        return true;
    error_prefix(import->error, "%s:%ld: ", import->name,
                 sources[block_value_named("fin_min")].line
                     ?: sources[block_value_named("fin_max")].line);
    return false;
}

bool import_script(const char *name, const char *utf8, struct script_workspace *workspace,
                   struct buffer *yaml, struct buffer *notes, struct error *error)
{
    struct import import = {.name = name, .workspace = workspace, .error = error};
    bool done = script_read(name, utf8, workspace, &import.blocks, error) &&
                write_actuator(&import, yaml, notes);
    script_blocks_free(&import.blocks);
    return done;
}
