#include "admitctl/matlab/text.h"

#include <math.h>
#include <stdlib.h>

#include "admitctl/matlab/words.h"

#define MAX_TEXT 4096
#define MAX_DEPTH 8
#define FORMATTERS "num2str mat2str string sprintf"

struct evaluation {
    struct script_workspace *workspace;
    struct error *error;
    int depth;
};

static bool evaluate(struct evaluation run, const char *expression, struct buffer *text);

static const char *held_text(const struct script_workspace *workspace, const char *expression)
{
    struct script_name name = script_read_name(expression);
    const struct script_variable *variable =
        *name.end ? NULL : workspace_find(workspace, name.text);
    return variable && !strcmp(variable->name, name.text) ? variable->text : NULL;
}

bool script_is_text(const struct script_workspace *workspace, const char *expression)
{
    return (*expression && strchr("'\"", *expression)) || held_text(workspace, expression) ||
           (*expression == '[' && (strpbrk(expression, "'\"") || strstr(expression, "2str"))) ||
           (script_starts_with(expression, FORMATTERS) &&
            !workspace_has(workspace, script_read_name(expression).text));
}

static bool not_understood(struct evaluation run, const char *expression)
{
    return FAIL(run.error, "the text that %.60s gives is not known", expression);
}

static bool append_literal(struct evaluation run, const char *literal, struct buffer *text)
{
    const char *at = literal + 1;
    for (; *at && (*at != *literal || *++at == *literal); at++)
        buffer_append(text, at, 1);
    return (at > literal + 1 && at[-1] == *literal && !*skip_blanks(at)) ||
           not_understood(run, literal);
}

static bool append_list(struct evaluation run, const char *list, struct buffer *text)
{
    const char *at = list + 1;
    while (*(at += strspn(at, "," SCRIPT_BLANKS)) && *at != ']') {
        const char *end = script_item_end(at, ",]" SCRIPT_BLANKS);
        char *item = script_copy_trimmed(at, end);
        bool known = evaluate(run, item, text);
        free(item);
        if (!known)
            return false;
        at = end;
    }
    return (*at && !*skip_blanks(at + 1)) || not_understood(run, list);
}

/* One conversion, such as %.3f, and nothing around it. */
static bool append_formatted(const char *format, double value, struct buffer *text)
{
    if (*format != '%')
        return false;
    char *kind = (char *)format + 1 + strspn(format + 1, "0123456789");
    bool has_digits = *kind == '.';
    long digits = has_digits ? strtol(kind + 1, &kind, 10) : 6;
    if (digits < 0 || digits > 99 || !*kind || kind[1])
        return false;
    if (strchr("di", *kind) && !has_digits && value == floor(value))
        buffer_printf(text, "%.0f", value);
    else if (strchr("feEgG", *kind))
        buffer_printf(text,
                      *kind == 'f'          ? "%.*f"
                      : strchr("eE", *kind) ? "%.*e"
                                            : "%.*g",
                      (int)digits, value);
    else
        return false;
    return true;
}

static bool append_rounded(const char *function, double value, struct buffer *text)
{
    /* num2str keeps four decimals and at least five digits. string's own rule is not published. */
    double digits = fmin(fmax(floor(log10(fabs(value))), 0) + 5, 16);
    size_t start = text->size;
    buffer_printf(text, "%.*g", strcmp(function, "mat2str") ? (int)digits : 15, value);
    return strcmp(function, "string") != 0 ||
           (strtod(text->data + start, NULL) == value && (digits == 5 || value == floor(value)));
}

/* sprintf('a\nb') is how a script spells a block's name that has a line break. */
static bool append_lines(struct evaluation run, const char *format, struct buffer *text)
{
    struct buffer escaped = {0};
    bool known = evaluate(run, format, &escaped);
    for (const char *at = buffer_text(&escaped); known && *at; at++) {
        bool is_break = !strncmp(at, "\\n", 2);
        known = is_break || !strchr("%\\", *at) || not_understood(run, format);
        buffer_append(text, is_break ? "\n" : at, 1);
        at += is_break;
    }
    buffer_free(&escaped);
    return known;
}

static bool append_number(struct evaluation run, const char *expression, struct buffer *text)
{
    struct script_name name = script_read_name(expression);
    struct script_call call = script_call_read(name.end);
    bool is_sprintf = !strcmp(name.text, "sprintf");
    struct buffer format = {0};
    double value, digits;
    bool known = (*name.end == '(' && *script_item_end(name.end + 1, ")") &&
                  !*skip_blanks(script_item_end(name.end + 1, ")") + 1) && call.count > 0 &&
                  call.count <= 2) ||
                 not_understood(run, expression);
    if (known && is_sprintf && call.count == 1) {
        known = append_lines(run, call.arguments[0], text);
        script_call_free(&call);
        return known;
    }
    known =
        known && workspace_evaluate(run.workspace, call.arguments[is_sprintf], &value, run.error);
    if (known && call.count == 2) {
        const char *style = call.arguments[!is_sprintf];
        if (script_is_text(run.workspace, style))
            known = evaluate(run, style, &format);
        else if ((known = workspace_evaluate(run.workspace, style, &digits, run.error)))
            buffer_printf(&format, "%%.%gg", digits);
    }
    if (known && !(call.count == 1 ? append_rounded(name.text, value, text)
                                   : append_formatted(buffer_text(&format), value, text)))
        known = not_understood(run, expression);
    buffer_free(&format);
    script_call_free(&call);
    return known;
}

static bool evaluate(struct evaluation run, const char *expression, struct buffer *text)
{
    if (++run.depth > MAX_DEPTH || strlen(expression) > MAX_TEXT || text->size > MAX_TEXT)
        return FAIL(run.error, "the text is too long or too deeply nested");
    const char *held = held_text(run.workspace, expression);
    if (held) {
        buffer_printf(text, "%s", held);
        return true;
    }
    if (*expression == '[')
        return append_list(run, expression, text);
    if (!script_is_text(run.workspace, expression))
        return not_understood(run, expression);
    return strchr("'\"", *expression) ? append_literal(run, expression, text)
                                      : append_number(run, expression, text);
}

bool script_text(struct script_workspace *workspace, const char *expression, struct buffer *text,
                 struct error *error)
{
    return evaluate((struct evaluation){workspace, error, 0}, expression, text);
}
