#include "admitctl/matlab/reader.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "admitctl/matlab/flow.h"
#include "admitctl/matlab/text.h"
#include "admitctl/matlab/words.h"

#define RUN_CODE "eval evalc run source keyboard uiopen uiimport uiload"
/* No variable has such a name, and they are methods too, as of a model's workspace. */
#define REACH_A_WORKSPACE "assignin evalin assigninGlobal evalinGlobal setVariable"
/* Any other name that stands alone may be a script. */
#define HARMLESS_ALONE                                                                             \
    "else try catch otherwise do return break continue spmd arguments unwind_protect "             \
    "unwind_protect_cleanup exit quit clc clf cla close figure hold grid box axis legend "         \
    "colorbar drawnow shg tic toc format echo more diary beep pause who whos pwd cd ls dir home "  \
    "clear clearvars load ver version warning save simulink bdclose save_system "                  \
    "close_system " SCRIPT_CLOSERS
#define NOT_EXECUTED "it may be set by this statement, which is not executed"

struct script {
    struct script_workspace *workspace;
    struct script_blocks *blocks;
    struct script_flow flow;
    struct script_statement statement;
    char condition[80]; /* why this statement may not run as it stands; empty if it does */
    bool has_globals;
    long function_global_line;
};

static void doubt(struct script *script, const char *name, const char *reason)
{
    workspace_doubt(script->workspace, name, reason, script->statement.line);
}

/* For what can take effect at any time, so that no later assignment is certain either. */
static void doubt_for_good(struct script *script, const char *reason, long line)
{
    struct script_variable *all = workspace_doubt(script->workspace, "*", reason, line);
    if (!all)
        return;
    all->is_pinned = true;
    all->order = LONG_MAX;
    script->workspace->unseen_line = line;
    script_blocks_doubt(script->blocks, reason, line, true);
}

static void doubt_all_so_far(struct script *script)
{
    doubt(script, "*", NOT_EXECUTED);
    script->workspace->unseen_line = script->statement.line;
}

static void doubt_names(struct script *script, const char *text, const char *end,
                        const char *reason)
{
    while (text < end) {
        struct script_name name = script_read_name(text);
        if (*name.text)
            doubt(script, name.text, reason);
        text = *name.text ? name.end : text + 1;
    }
}

static bool is_step(const char *text)
{
    return (text[0] == '+' || text[0] == '-') && text[1] == text[0];
}

/* In f(a, name = 1) nothing is assigned; in (name = 1) and "for (name = 1:3)" it is. */
static bool is_named_argument(const char *start, const char *name)
{
    while (name > start && strchr(SCRIPT_BLANKS, name[-1]))
        name--;
    if (name == start || name[-1] != '(')
        return name > start && name[-1] == ',';
    for (name--; name > start && strchr(SCRIPT_BLANKS, name[-1]);)
        name--;
    return name > start && isalnum((unsigned char)name[-1]) &&
           !script_starts_with(start, SCRIPT_HEADERS);
}

/* Everything that is assigned to from `text` on, as in "a(2) = 1", "[a, b] = f()" or "++a". */
static void doubt_targets(struct script *script, const char *text, const char *reason)
{
    const struct script_statement *statement = &script->statement;
    const char *start = statement->text.data;
    for (const char *checked = text; *text;) {
        int level = script_level_at(statement, text);
        bool opens_list = *text == '[' || (text == start && strchr("({", *text));
        if (level == SCRIPT_IN_STRING || (!isalpha((unsigned char)*text) && !opens_list)) {
            text++;
            continue;
        }
        struct script_name name = script_read_name(text);
        const char *end = name.end;
        if (!level && text >= checked)
            end = checked = script_skip_selectors(statement, end);
        if (is_step(end) || (text >= start + 2 && is_step(text - 2)) ||
            (script_is_assignment(end) && !(level && is_named_argument(start, text))))
            doubt_names(script, text, *name.text ? name.end : end, reason);
        text = *name.text ? name.end : text + 1;
    }
}

static void assign(struct script *script, const char *name, const char *expression)
{
    struct buffer text = {0};
    struct error why = {"it is text, not a number"};
    long line = script->statement.line;
    if (!script_is_text(script->workspace, expression)) {
        workspace_assign(script->workspace, name, expression, line);
        return;
    }
    buffer_append(&text, "", 0);
    bool known = script_text(script->workspace, expression, &text, &why);
    struct script_variable *variable = workspace_doubt(script->workspace, name, why.text, line);
    if (variable && known)
        variable->text = text.data;
    else
        buffer_free(&text);
}

static void follow_assignment(struct script *script, const char *text)
{
    struct script_name name = script_read_name(text);
    char reason[120] = "only a plain NAME = ARITHMETIC can be followed";
    if (*script->condition) {
        snprintf(reason, sizeof reason, "%s", script->condition);
    } else if (script->flow.return_line && workspace_find(script->workspace, name.text)) {
        snprintf(reason, sizeof reason, "it is set again after the return on line %ld",
                 script->flow.return_line);
    } else if (*name.text && name.end[0] == '=' && name.end[1] != '=') {
        char *expression = script_copy_trimmed(name.end + 1, strchr(text, '\0'));
        assign(script, name.text, expression);
        free(expression);
        text = name.end + 1;
    }
    doubt_targets(script, text, reason);
}

/* A name, or a name's start and a *. False for an option, a finer pattern or what is not known. */
static bool read_pattern(struct script *script, const char *argument, struct buffer *pattern)
{
    struct error error;
    buffer_clear(pattern);
    if (!script_text(script->workspace, argument, pattern, &error) || !pattern->size)
        return false;
    const char *rest = pattern->data + expression_name_length(pattern->data);
    return !*rest || !strcmp(rest, "*");
}

/* clearvars -except: those that it names are left as they are. */
static void follow_clear_except(struct script *script, const struct script_call *call)
{
    struct buffer name = {0};
    for (int i = 1; i < call->count; i++) {
        struct script_variable *kept = read_pattern(script, call->arguments[i], &name)
                                           ? workspace_find(script->workspace, name.data)
                                           : NULL;
        if (kept && !kept->is_pinned && !strcmp(kept->name, name.data))
            kept->order = script->workspace->assignments + 2;
    }
    doubt(script, "*", "it may be cleared by this statement");
    script->workspace->assignments++;
    buffer_free(&name);
}

static void clear(struct script *script, const char *pattern, bool surely)
{
    if (!surely || *script->condition || script->flow.return_line)
        doubt(script, pattern, "it may be cleared by this statement");
    else if (workspace_clear(script->workspace, pattern) && !strcmp(pattern, "*"))
        script->workspace->unseen_line = 0;
}

static void follow_clear(struct script *script, const struct script_call *call)
{
    struct buffer pattern = {0};
    if (!call->count)
        clear(script, "*", true);
    for (int i = 0; i < call->count; i++) {
        if (!i && !strcmp(call->arguments[0], "'-except'")) {
            follow_clear_except(script, call);
            break;
        }
        if (!read_pattern(script, call->arguments[i], &pattern) ||
            (!strcmp(pattern.data, "global") && script->has_globals)) {
            clear(script, "*", false);
            break;
        }
        bool all = !i && script_starts_with(pattern.data, "all variables classes");
        clear(script, all ? "*" : pattern.data, true);
    }
    buffer_free(&pattern);
}

static void follow_load(struct script *script, const struct script_call *call)
{
    struct buffer name = {0};
    bool is_limited = call->count > 1 && call->arguments[0][1] != '-';
    for (int i = 1; is_limited && i < call->count; i++)
        if ((is_limited =
                 read_pattern(script, call->arguments[i], &name) && !strchr(name.data, '*')))
            doubt(script, name.data, NOT_EXECUTED);
    if (!is_limited)
        doubt_all_so_far(script);
    buffer_free(&name);
}

/* The statements that are about variables themselves; false for any other. */
static bool follow_command(struct script *script, const char *text)
{
    struct script_name name = script_read_name(text);
    if (!script_starts_with(text, "clear clearvars load global persistent syms") ||
        script_is_assignment(script_skip_selectors(&script->statement, name.end)) ||
        workspace_has(script->workspace, name.text))
        return false;
    struct script_call call = script_call_read(name.end);
    if (script_starts_with(text, "clear clearvars"))
        follow_clear(script, &call);
    else if (script_starts_with(text, "load"))
        follow_load(script, &call);
    else
        doubt_names(script, name.end, strchr(text, '\0'), "it is declared without a known value");
    script->has_globals |= script_starts_with(text, "global");
    script_call_free(&call);
    return true;
}

static bool may_be_a_script(const struct script *script, const char *text)
{
    struct script_name name = script_read_name(text);
    bool is_bare = !*name.end || (*name.end == '(' && *skip_blanks(name.end + 1) == ')');
    if (script_starts_with(text, "feval") && *name.end == '(')
        return *script_item_end(name.end + 1, ",)") == ')';
    return *name.text && is_bare && !strchr(name.end, '=') &&
           !script_starts_with(text, HARMLESS_ALONE) &&
           !workspace_has(script->workspace, name.text);
}

static void follow_hidden_code(struct script *script, const char *text)
{
    const struct script_statement *statement = &script->statement;
    const char *call = script_find_call(statement, text, RUN_CODE);
    if (!call || workspace_has(script->workspace, script_read_name(call).text))
        call = script_find_call(statement, text, REACH_A_WORKSPACE);
    /* Called by name, as in feval('load', file), these take effect all the same. */
    const char *indirect = script_find_call(statement, text, "load clear clearvars");
    if (indirect && indirect > text && strchr("'\"@", indirect[-1]) && !script->flow.function_depth)
        call = indirect;
    if (call && (script->flow.function_depth || strchr(text, '@') || strstr(text, "str2func"))) {
        doubt_for_good(script, "it may be set whenever this line is called", statement->line);
    } else if (call || statement->may_hide_others ||
               (!script->flow.function_depth && may_be_a_script(script, text))) {
        doubt_all_so_far(script);
        script_blocks_doubt(script->blocks, NOT_EXECUTED, statement->line, false);
    }
}

static void follow(struct script *script)
{
    const struct script_statement *statement = &script->statement;
    const struct script_flow *flow = &script->flow;
    const char *text = statement->text.data;
    if (!flow->started && script_starts_with(text, "function"))
        doubt_names(script, strchrnul(text, '('), strchr(text, '\0'), "it is an argument");
    bool may_run = script_flow_follow(&script->flow, statement);
    if (flow->confusion)
        doubt_for_good(script, flow->confusion, statement->line);
    if (!may_run)
        return;

    *script->condition = '\0';
    if (flow->function_depth || flow->depth)
        snprintf(script->condition, sizeof script->condition, "it is set inside the %s of line %ld",
                 flow->function_depth ? "function" : "condition or loop",
                 flow->function_depth ? flow->function_line : flow->outer_line);
    if (script_starts_with(text, "catch") && !flow->function_depth) {
        text = script_read_name(text).end;
        if (!*script_read_name(text).end)
            doubt_names(script, text, strchr(text, '\0'), script->condition);
    }

    /* A function's own variables hide nothing of the script's. */
    struct script_workspace none = {0};
    char *handle = script_blocks_follow(
        script->blocks, statement, flow->function_depth ? &none : script->workspace,
        *script->condition ? script->condition : NULL, flow->return_line);
    workspace_free(&none);
    if (flow->function_depth && script_starts_with(text, "global"))
        script->function_global_line = statement->line;
    if (!flow->function_depth && !follow_command(script, text))
        follow_assignment(script, text);
    struct script_variable *holder =
        handle ? workspace_find(script->workspace, script_read_name(text).text) : NULL;
    if (holder && !holder->is_pinned && !holder->text)
        holder->text = handle;
    else
        free(handle);
    follow_hidden_code(script, text);
}

/* A function is known before the line that defines it, and hides a built-in one of its name. */
static void declare_function(struct script *script)
{
    const char *text = script->statement.text.data;
    if (!script_starts_with(text, "function"))
        return;
    const char *equals = script_item_end(text, "=");
    text = *equals ? skip_blanks(equals + 1) : script_read_name(text).end;
    struct script_variable *function =
        workspace_doubt(script->workspace, script_read_name(text).text,
                        "it is a function, which is not executed", script->statement.line);
    if (function)
        function->is_pinned = true;
}

bool script_read(const char *name, const char *utf8, struct script_workspace *workspace,
                 struct script_blocks *blocks, struct error *error)
{
    struct script script = {.workspace = workspace, .blocks = blocks};
    struct script_scanner scanner = {.next = utf8};
    for (bool wanted = strstr(utf8, "function");
         wanted && script_statement_next(&scanner, &script.statement);)
        declare_function(&script);
    scanner = (struct script_scanner){.next = utf8};
    while (script_statement_next(&scanner, &script.statement))
        follow(&script);
    if (script.has_globals && script.function_global_line)
        doubt_for_good(&script, "it may be set through this global", script.function_global_line);
    script_statement_free(&script.statement);
    return !scanner.unclosed_line || script.flow.has_returned ||
           FAIL(error, "%s:%ld: a bracket or block comment opens here and is never closed", name,
                scanner.unclosed_line);
}
