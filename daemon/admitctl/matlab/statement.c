#include "admitctl/matlab/statement.h"

#include <ctype.h>

#include "admitctl/matlab/words.h"

#define MAX_LEVEL 100

struct nesting {
    long parentheses, brackets;
    size_t trimmed_size; /* of the text so far, without the blanks at its end */
    bool is_expression;  /* and so no command, whose words may be quoted after a blank */
    bool has_handle;
};

static void put(struct script_statement *statement, char c, long level)
{
    buffer_append(&statement->text, &c, 1);
    buffer_append(&statement->levels, &(char){level}, 1);
}

static long level_of(const struct nesting *open)
{
    long level = open->parentheses + open->brackets;
    return level < MAX_LEVEL ? level : MAX_LEVEL;
}

static void skip_line(struct script_scanner *scanner)
{
    scanner->next = strchrnul(scanner->next, '\n');
    if (*scanner->next) {
        scanner->next++;
        scanner->line++;
    }
}

/* The bytes of a blank that is no space or tab, as text pasted from a document has; else 0. */
static size_t odd_blank_size(const char *text)
{
    static const char *const blanks[] = {"\f",     "\v",     "\u00a0", "\u2002", "\u2003",
                                         "\u2007", "\u2009", "\u202f", "\u3000"};
    for (int i = 0; !isprint((unsigned char)*text) && i < COUNT_OF(blanks); i++)
        if (!strncmp(text, blanks[i], strlen(blanks[i])))
            return strlen(blanks[i]);
    return 0;
}

static const char *skip_any_blanks(const char *text)
{
    while (odd_blank_size(text = skip_blanks(text)))
        text += odd_blank_size(text);
    return text;
}

/* Whether the line holds only %{, or only %}. */
static bool is_block_mark(const char *line, char brace)
{
    line = skip_any_blanks(line);
    if ((line[0] != '%' && line[0] != '#') || line[1] != brace)
        return false;
    line = skip_any_blanks(line + 2);
    return !*line || *line == '\n';
}

/* At the start of a line. Block comments nest. */
static void skip_block_comments(struct script_scanner *scanner)
{
    long depth = 0, first_line = scanner->line;
    for (; *scanner->next && (depth || is_block_mark(scanner->next, '{')); skip_line(scanner))
        depth += is_block_mark(scanner->next, '{') - is_block_mark(scanner->next, '}');
    if (depth)
        scanner->unclosed_line = first_line;
}

/* After a value, ' transposes. In a matrix, a command or @() 'a', a blank prevents it. */
static bool opens_string(const struct script_statement *statement, const struct nesting *open,
                         char c)
{
    if (c != '\'' || !statement->text.size)
        return c == '"' || c == '\'';
    bool blanks_count = open->brackets || !open->is_expression || open->has_handle;
    size_t size = blanks_count ? statement->text.size : open->trimmed_size;
    return !script_ends_value(statement->text.data[size - 1]);
}

/* Keywords need no comma around them: "if (a) b = 1 end". */
static bool starts_another(const struct script_statement *statement, const struct nesting *open,
                           const char *next)
{
    const char *text = statement->text.data;
    if (!open->trimmed_size || level_of(open) || (!isalpha((unsigned char)*next) && *next != '['))
        return false;
    char last = text[open->trimmed_size - 1];
    if (open->trimmed_size < statement->text.size ? !script_ends_value(last) : last != ')')
        return false;
    if (script_starts_with(text, SCRIPT_HEADERS))
        return open->trimmed_size > expression_name_length(text);
    return script_starts_with(text, "else try otherwise do end") ||
           (open->is_expression && script_starts_with(next, "else elseif " SCRIPT_CLOSERS));
}

static void copy_string(struct script_scanner *scanner, struct script_statement *statement,
                        long level)
{
    char quote = *scanner->next++;
    put(statement, quote, level);
    while (*scanner->next && *scanner->next != '\n') {
        char c = *scanner->next++;
        if (c == quote && *scanner->next != quote) {
            put(statement, quote, level);
            return;
        }
        put(statement, c, SCRIPT_IN_STRING);
        if (c == quote)
            put(statement, *scanner->next++, SCRIPT_IN_STRING);
    }
    statement->may_hide_others = true;
}

/* Only a command's words, as in "cd Zürich", may hold more than ASCII. */
static bool is_foreign(const struct script_statement *statement, char c, const struct nesting *open)
{
    if (c == '\t' || (c >= ' ' && c <= '~') || statement->may_hide_others)
        return false;
    const char *text = buffer_text(&statement->text);
    const char *name_end = text + expression_name_length(text);
    return open->is_expression || !isblank((unsigned char)*name_end) ||
           !isalpha((unsigned char)*skip_blanks(name_end));
}

static void copy_symbol(struct script_statement *statement, char c, struct nesting *open)
{
    statement->may_hide_others |= is_foreign(statement, c, open);
    open->parentheses -= c == ')' && open->parentheses;
    open->brackets -= (c == ']' || c == '}') && open->brackets;
    put(statement, c, level_of(open));
    open->is_expression |= c == '=' || c == '(';
    open->has_handle |= c == '@';
    if (!isblank((unsigned char)c))
        open->trimmed_size = statement->text.size;
    open->parentheses += c == '(';
    open->brackets += c == '[' || c == '{';
}

/* MATLAB would read "a = 1,5" as a = 1. Left in the statement, the comma gets it refused. */
static bool is_decimal_comma(const struct script_statement *statement, const char *after)
{
    return statement->text.size && isdigit((unsigned char)*after) &&
           isdigit((unsigned char)statement->text.data[statement->text.size - 1]);
}

/* Up to the end of one statement, which may be empty. */
static void scan(struct script_scanner *scanner, struct script_statement *statement)
{
    struct nesting open = {0};
    for (char c; (c = *scanner->next);) {
        long level = level_of(&open);
        bool continued = !strncmp(scanner->next, "...", 3);
        if (!statement->text.size)
            statement->line = scanner->line;
        if (c == '\n' || c == '%' || c == '#' || continued || (c == '!' && !statement->text.size)) {
            skip_line(scanner);
            skip_block_comments(scanner);
            /* Only matrices span lines unmarked, so a stray parenthesis spoils just its own. */
            if (!statement->text.size || (!continued && !open.brackets))
                return;
            put(statement, ' ', level);
        } else if (odd_blank_size(scanner->next)) {
            scanner->next += odd_blank_size(scanner->next);
            if (statement->text.size)
                put(statement, ' ', level);
        } else if (opens_string(statement, &open, c)) {
            copy_string(scanner, statement, level);
            open.trimmed_size = statement->text.size;
        } else if (starts_another(statement, &open, scanner->next)) {
            return;
        } else {
            scanner->next++;
            if (!level && (c == ';' || (c == ',' && !is_decimal_comma(statement, scanner->next))))
                return;
            if (statement->text.size || !isspace((unsigned char)c))
                copy_symbol(statement, c, &open);
        }
    }
    if (open.brackets)
        scanner->unclosed_line = statement->line;
}

bool script_statement_next(struct script_scanner *scanner, struct script_statement *statement)
{
    if (!scanner->line) {
        scanner->line = 1;
        skip_block_comments(scanner);
    }
    buffer_clear(&statement->text);
    buffer_clear(&statement->levels);
    statement->may_hide_others = false;
    while (*scanner->next && !statement->text.size)
        scan(scanner, statement);
    return statement->text.size;
}

void script_statement_free(struct script_statement *statement)
{
    buffer_free(&statement->text);
    buffer_free(&statement->levels);
}

bool script_is_assignment(const char *text)
{
    text += strspn(text, ".+-*/\\^|&:" SCRIPT_BLANKS);
    return text[0] == '=' && text[1] != '=';
}

const char *script_skip_selectors(const struct script_statement *statement, const char *text)
{
    while (*text && (script_level_at(statement, text) || strchr("(){}[]." SCRIPT_BLANKS, *text)))
        text = *text == '.' ? script_read_name(skip_blanks(text + 1)).end : text + 1;
    return text;
}

const char *script_find_call(const struct script_statement *statement, const char *text,
                             const char *functions)
{
    const char *start = statement->text.data;
    while (*text) {
        size_t length = expression_name_length(text);
        if (!length || script_level_at(statement, text) == SCRIPT_IN_STRING) {
            text += length ?: 1;
            continue;
        }
        const char *dot = memrchr(text, '.', length), *rest = skip_blanks(text + length);
        bool is_called = *rest == '(' || (text > start && text[-1] == '@') ||
                         (text == start && !dot && !script_is_assignment(rest) && *rest != '{');
        if (is_called && script_starts_with(dot ? dot + 1 : text, functions))
            return text;
        const char *quote = skip_blanks(rest + (*rest == '('));
        if (*quote && strchr("'\"", *quote) && script_starts_with(quote + 1, functions) &&
            script_starts_with(text, "feval builtin str2func cellfun arrayfun"))
            return quote + 1;
        text = rest;
    }
    return NULL;
}
