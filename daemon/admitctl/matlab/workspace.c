#include "admitctl/matlab/workspace.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/expression.h"
#include "base/memory.h"

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct script_variable *)a)->name,
                  ((const struct script_variable *)b)->name);
}

static void free_variable(void *memory)
{
    struct script_variable *variable = memory;
    free(variable->name);
    free(variable->doubt);
    free(variable);
}

static struct script_variable *find_exactly(const struct script_workspace *workspace,
                                            const char *name)
{
    struct script_variable key = {.name = (char *)name};
    struct script_variable **node = tfind(&key, &workspace->tree, compare_names);
    return node ? *node : NULL;
}

const struct script_variable *workspace_find(const struct script_workspace *workspace,
                                             const char *name)
{
    const struct script_variable *found = find_exactly(workspace, name);
    char outer[EXPRESSION_MAX_NAME + 1];
    snprintf(outer, sizeof outer, "%s", name);
    for (char *dot; (dot = strrchr(outer, '.'));) {
        *dot = '\0';
        const struct script_variable *whole = find_exactly(workspace, outer);
        if (whole && (!found || whole->order > found->order))
            found = whole;
    }
    return found;
}

void workspace_remove(struct script_workspace *workspace, const char *name)
{
    struct script_variable *variable = find_exactly(workspace, name);
    if (!variable)
        return;
    tdelete(variable, &workspace->tree, compare_names);
    free_variable(variable);
}

void workspace_clear(struct script_workspace *workspace)
{
    tdestroy(workspace->tree, free_variable);
    workspace->tree = NULL;
}

static struct script_variable *replace(struct script_workspace *workspace, const char *name,
                                       long line)
{
    workspace_remove(workspace, name);
    struct script_variable *variable = allocate(1, sizeof *variable);
    variable->name = duplicate(name);
    variable->line = line;
    variable->order = ++workspace->assignments;
    if (!tsearch(variable, &workspace->tree, compare_names))
        abort(); /* out of memory, as in allocate */
    return variable;
}

void workspace_doubt(struct script_workspace *workspace, const char *name, const char *reason,
                     long line)
{
    replace(workspace, name, line)->doubt = duplicate(reason);
}

static enum variable_status look_up(const char *name, void *context, double *value,
                                    struct error *error)
{
    struct script_workspace *workspace = context;
    const struct script_variable *variable = workspace_find(workspace, name);
    if (!variable)
        return VARIABLE_ABSENT;
    *value = variable->value;
    if (!variable->doubt && !strcmp(variable->name, name))
        return VARIABLE_FOUND;

    workspace->blamed = variable;
    /* Only the first cause is passed on, so the message does not grow along a chain. */
    if (variable->doubt_is_inherited)
        error_set(error, "%s", variable->doubt);
    else
        error_set(error, "it depends on %s, line %ld: %s", variable->name, variable->line,
                  variable->doubt ? variable->doubt : "a number has no fields");
    return VARIABLE_UNUSABLE;
}

bool workspace_evaluate(struct script_workspace *workspace, const char *expression, double *value,
                        struct error *error)
{
    workspace->blamed = NULL;
    return expression_evaluate(expression, &(struct expression_scope){look_up, workspace}, value,
                               error);
}

void workspace_assign(struct script_workspace *workspace, const char *name, const char *expression,
                      long line)
{
    double value = 0;
    struct error error;
    bool known = workspace_evaluate(workspace, expression, &value, &error);
    bool inherited = workspace->blamed;
    struct script_variable *variable = replace(workspace, name, line);
    variable->value = value;
    variable->doubt = known ? NULL : duplicate(error.text);
    variable->doubt_is_inherited = inherited;
}
