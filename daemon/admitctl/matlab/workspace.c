#include "admitctl/matlab/workspace.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/expression.h"
#include "base/memory.h"

#define KEY_SIZE (EXPRESSION_MAX_NAME + 2)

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
    free(variable->text);
    free(variable);
}

void workspace_free(struct script_workspace *workspace)
{
    tdestroy(workspace->tree, free_variable);
    free(workspace->absent_name);
}

static struct script_variable *find_exactly(const struct script_workspace *workspace,
                                            const char *name)
{
    struct script_variable key = {.name = (char *)name};
    struct script_variable **node = tfind(&key, &workspace->tree, compare_names);
    return node ? *node : NULL;
}

static struct script_variable *newer(struct script_variable *a, struct script_variable *b)
{
    return !a || (b && b->order > a->order) ? b : a;
}

struct script_variable *workspace_find(const struct script_workspace *workspace, const char *name)
{
    struct script_variable *found = find_exactly(workspace, name);
    if (found && found->is_pinned)
        return found;
    char key[KEY_SIZE];
    snprintf(key, sizeof key - 1, "%s", name);
    size_t length = strlen(key);
    for (char *dot; (dot = strrchr(key, '.'));) {
        *dot = '\0';
        found = newer(found, find_exactly(workspace, key));
    }
    if (!found || found->is_cleared)
        return NULL;
    for (size_t size = 0; size <= length && size <= workspace->longest_prefix; size++) {
        memcpy(mempcpy(key, name, size), "*", 2);
        found = newer(found, find_exactly(workspace, key));
    }
    return found->is_cleared ? NULL : found;
}

/* A structure is marked by an entry of its name and a dot. */
bool workspace_has(const struct script_workspace *workspace, const char *name)
{
    char key[KEY_SIZE];
    snprintf(key, sizeof key, "%.*s.", (int)strcspn(name, "."), name);
    return workspace_find(workspace, name) || workspace_find(workspace, key);
}

static struct script_variable *replace(struct script_workspace *workspace, const char *name,
                                       long line)
{
    struct script_variable *variable = find_exactly(workspace, name);
    if (variable && variable->is_pinned)
        return NULL;
    size_t root = strcspn(name, "."), length = strlen(name);
    if (root + 1 < length) {
        char key[KEY_SIZE];
        snprintf(key, sizeof key, "%.*s.", (int)root, name);
        if (strlen(key) == root + 1)
            replace(workspace, key, line);
    }
    if (length && name[length - 1] == '*' && length - 1 > workspace->longest_prefix)
        workspace->longest_prefix = length - 1;

    if (!variable) {
        variable = allocate(1, sizeof *variable);
        variable->name = duplicate(name);
        if (!tsearch(variable, &workspace->tree, compare_names))
            abort(); /* out of memory, as in allocate */
    }
    free(variable->doubt);
    free(variable->text);
    *variable = (struct script_variable){
        .name = variable->name, .line = line, .order = ++workspace->assignments};
    return variable;
}

struct script_variable *workspace_doubt(struct script_workspace *workspace, const char *name,
                                        const char *reason, long line)
{
    struct script_variable *variable = replace(workspace, name, line);
    if (variable)
        variable->doubt = duplicate(reason);
    return variable;
}

struct script_variable *workspace_clear(struct script_workspace *workspace, const char *name)
{
    struct script_variable *variable = replace(workspace, name, 0);
    if (variable)
        variable->is_cleared = true;
    return variable;
}

static void blame(const struct script_workspace *holder, const char *name, long line,
                  const char *cause, struct error *error)
{
    char place[32] = "";
    if (line)
        snprintf(place, sizeof place, "line %ld%s", line, holder->origin ? " of " : "");
    error_set(error, "it depends on %s, %s%s: %s", name, place, holder->origin ?: "", cause);
}

/* What --set gives stands in for a mask's variable that cannot be worked out. */
static bool is_given(const struct script_workspace *workspace, const char *name)
{
    while (workspace->outer)
        workspace = workspace->outer;
    const struct script_variable *variable = find_exactly(workspace, name);
    return variable && variable->is_pinned && !variable->doubt;
}

/* Then that other variable is the one to give: a mask's w = k*w is not the outer w. */
static bool lacks_another(const struct script_variable *variable)
{
    return variable->doubt_is_inherited ||
           (variable->doubt && strstr(variable->doubt, EXPRESSION_UNKNOWN_NAME));
}

static enum variable_status look_up(const char *name, void *context, double *value,
                                    struct error *error)
{
    struct script_workspace *workspace = context;
    const struct script_workspace *unseen = NULL;
    free(workspace->absent_name);
    workspace->absent_name = NULL;
    for (const struct script_workspace *holder = workspace; holder; holder = holder->outer) {
        struct script_variable *variable = workspace_find(holder, name);
        if (!variable && holder->unseen_line)
            unseen = holder;
        if (!variable)
            continue;
        bool is_number = !variable->doubt && !strcmp(variable->name, name);
        if (is_number && (!unseen || variable->is_pinned)) {
            variable->is_used = true;
            *value = variable->value;
            return VARIABLE_FOUND;
        }
        if (holder->outer && !lacks_another(variable) && is_given(holder, name))
            continue;
        workspace->blames_a_variable = true;
        /* Only the first cause is passed on, so the message does not grow along a chain. */
        if (unseen)
            blame(unseen, name, unseen->unseen_line, "that statement is not executed", error);
        else if (variable->doubt_is_inherited)
            error_set(error, "%s", variable->doubt);
        else
            blame(holder, strchr(variable->name, '*') ? name : variable->name, variable->line,
                  variable->doubt ?: "a number has no fields", error);
        return VARIABLE_UNUSABLE;
    }
    workspace->absent_name = duplicate(name);
    return VARIABLE_ABSENT;
}

bool workspace_evaluate(struct script_workspace *workspace, const char *expression, double *value,
                        struct error *error)
{
    workspace->blames_a_variable = false;
    if (expression_evaluate(expression, &(struct expression_scope){look_up, workspace}, value,
                            error))
        return true;
    if (!workspace->blames_a_variable && workspace->absent_name &&
        strstr(error->text, EXPRESSION_UNKNOWN_NAME))
        error_set(error, "%s" EXPRESSION_UNKNOWN_NAME "; give it with --set %s=VALUE",
                  workspace->absent_name, workspace->absent_name);
    return false;
}

static struct script_variable *assign(struct script_workspace *workspace, const char *name,
                                      struct script_workspace *scope, const char *expression,
                                      long line)
{
    double value = 0;
    struct error error;
    bool known = workspace_evaluate(scope, expression, &value, &error);
    struct script_variable *variable = replace(workspace, name, line);
    if (variable) {
        variable->value = value;
        variable->doubt = known ? NULL : duplicate(error.text);
        variable->doubt_is_inherited = scope->blames_a_variable;
    }
    return variable;
}

struct script_variable *workspace_assign(struct script_workspace *workspace, const char *name,
                                         const char *expression, long line)
{
    return assign(workspace, name, workspace, expression, line);
}

void workspace_pass_in(struct script_workspace *workspace, const char *name, const char *expression)
{
    assign(workspace, name, workspace->outer, expression, 0);
}
