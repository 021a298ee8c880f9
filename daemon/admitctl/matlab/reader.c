#include "admitctl/matlab/reader.h"

#include <stdio.h>
#include <string.h>

#include "base/expression.h"

/* With Octave's own words. */
#define OPENERS "if for parfor while switch try spmd do unwind_protect"
#define CLOSERS                                                                                    \
    "end endif endfor endparfor endwhile endswitch endfunction end_try_catch end_unwind_protect "  \
    "until"
#define LEAD_A_STATEMENT "else try otherwise do"
#define UNFOLLOWED "load run eval evalc evalin assignin source"

struct name {
    char text[EXPRESSION_MAX_NAME + 1];
    const char *end; /* in the statement, past any blanks */
};

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

/* Empty if `text` starts with none. */
static struct name read_name(const char *text)
{
    struct name name;
    size_t length = expression_name_length(text);
    snprintf(name.text, sizeof name.text, "%.*s", (int)length, text);
    name.end = skip_blanks(text + length);
    return name;
}

bool script_starts_with(const char *text, const char *words)
{
    size_t length = expression_name_length(text);
    for (size_t size; *words; words = skip_blanks(words + size)) {
        size = strcspn(words, " ");
        if (size == length && !strncmp(text, words, length))
            return true;
    }
    return false;
}

/* = but not ==, and Octave's += and ++. */
static bool is_assignment(const char *text)
{
    if ((text[0] == '+' || text[0] == '-') && text[1] == text[0])
        return !*skip_blanks(text + 2);
    text += *text && strchr("+-*/^", *text);
    return text[0] == '=' && text[1] != '=';
}

/* Past the indices and fields of a(1).b{2}, or past a bracketed list. */
static const char *skip_selectors(const struct script_statement *statement, const char *text)
{
    while (*text && (script_level_at(statement, text) || strchr("(){}[]. \t", *text)))
        text += *text == '.' ? 1 + expression_name_length(text + 1) : 1;
    return text;
}

static void doubt_names(struct script *script, const char *text, const char *end,
                        const char *reason, long line)
{
    while (text < end) {
        struct name name = read_name(text);
        if (*name.text)
            workspace_doubt(&script->workspace, name.text, reason, line);
        text = *name.text ? name.end : text + 1;
    }
}

/* Everything that the statement assigns to, as in "if x, a(2) = 1" or "[a, b] = f()". */
static void doubt_targets(struct script *script, const struct script_statement *statement,
                          const char *text, const char *reason)
{
    while (*text) {
        struct name name = read_name(text);
        if (script_level_at(statement, text) || (!*name.text && *text != '[')) {
            text++;
            continue;
        }
        const char *end = skip_selectors(statement, name.end);
        if (is_assignment(end))
            doubt_names(script, text, *name.text ? name.end : end, reason, statement->line);
        text = end;
    }
}

static void follow_assignment(struct script *script, const struct script_statement *statement,
                              const char *text)
{
    struct name name = read_name(text);
    char reason[120] = "only a plain NAME = ARITHMETIC can be followed";
    if (script->depth) {
        snprintf(reason, sizeof reason, "it is set inside the condition or loop of line %ld",
                 script->outer_line);
    } else if (script->return_line && workspace_find(&script->workspace, name.text)) {
        snprintf(reason, sizeof reason, "it is set again after the return on line %ld",
                 script->return_line);
    } else if (*name.text && *name.end == '=' && is_assignment(name.end)) {
        workspace_assign(&script->workspace, name.text, name.end + 1, statement->line);
        text = name.end + 1;
    }
    doubt_targets(script, statement, text, reason);
}

/* Options and patterns are passed over: a script that works does not use what it has cleared. */
static void follow_clear(struct script *script, const char *names)
{
    if (script->depth || strpbrk(names, "-*(="))
        return;
    if (!*names || script_starts_with(names, "all variables"))
        workspace_clear(&script->workspace);
    for (struct name name = read_name(names); *name.text; name = read_name(name.end))
        workspace_remove(&script->workspace, name.text);
}

/* What load or eval does is out of sight; a variable that it names is surely at risk. */
static void follow_unfollowed(struct script *script, const struct script_statement *statement,
                              const char *text)
{
    if (script->workspace.tree)
        script->unfollowed_line = statement->line;
    bool loads = script_starts_with(text, "load");
    for (text = read_name(text).end; *text;) {
        struct name name = read_name(text);
        if (*name.text && (loads || is_assignment(name.end)))
            workspace_doubt(&script->workspace, name.text,
                            "it may be set by this statement, which is not executed",
                            statement->line);
        text = *name.text ? name.end : text + 1;
    }
}

/* Keeps count of the open blocks; false for a statement that does not run. */
static bool follow_blocks(struct script *script, const char *text, long line)
{
    bool is_first = !script->started;
    script->started = true;
    bool opens = script_starts_with(text, OPENERS) ||
                 (script_starts_with(text, "arguments") && !*read_name(text).end);
    bool closes = script_starts_with(text, CLOSERS);
    if (script_starts_with(text, "function")) {
        /* The body of a function file is read as a script. */
        script->skipped_depth += !is_first;
        return false;
    }
    if (script->skipped_depth) {
        script->skipped_depth += opens - closes;
        return false;
    }
    bool returns = script_starts_with(text, "return");
    script->finished = !script->depth && (closes || returns);
    if (returns)
        script->return_line = line;
    if (opens && !script->depth)
        script->outer_line = line;
    script->depth += opens - (closes && script->depth);
    return true;
}

static void follow(struct script *script, const struct script_statement *statement)
{
    const char *text = statement->text.data;
    bool runs = follow_blocks(script, text, statement->line);
    while (script_starts_with(text, LEAD_A_STATEMENT)) {
        text = read_name(text).end;
        runs = follow_blocks(script, text, statement->line);
    }
    if (!runs)
        return;
    if (script->observe)
        script->observe(script, statement);

    const char *rest = read_name(text).end;
    if (script_starts_with(text, "clear clearvars") && !is_assignment(rest))
        follow_clear(script, rest);
    else if (script_starts_with(text, UNFOLLOWED) && !is_assignment(rest))
        follow_unfollowed(script, statement, text);
    else
        follow_assignment(script, statement, text);
}

bool script_read(struct script *script, const char *name, const char *utf8, struct error *error)
{
    struct script_scanner scanner = {.next = utf8};
    struct script_statement statement = {0};
    while (!script->finished && script_statement_next(&scanner, &statement))
        follow(script, &statement);
    script_statement_free(&statement);
    return !scanner.unclosed_line ||
           FAIL(error, "%s:%ld: a bracket or block comment opens here and is never closed", name,
                scanner.unclosed_line);
}
