#include "admitctl/matlab/statement.h"

#include <ctype.h>
#include <string.h>

#define MAX_LEVEL 100

struct nesting {
    long parentheses, brackets;
};

static void put(struct script_statement *statement, char c, long level)
{
    buffer_append(&statement->text, &c, 1);
    buffer_append(&statement->levels, &(char){level < MAX_LEVEL ? level : MAX_LEVEL}, 1);
}

static void skip_line(struct script_scanner *scanner)
{
    scanner->next = strchrnul(scanner->next, '\n');
    if (*scanner->next) {
        scanner->next++;
        scanner->line++;
    }
}

/* Whether the line holds only %{, or only %}. */
static bool is_block_mark(const char *line, char brace)
{
    line += strspn(line, " \t");
    if ((line[0] != '%' && line[0] != '#') || line[1] != brace)
        return false;
    line += 2 + strspn(line + 2, " \t");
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

/* Straight after a value, an apostrophe transposes. */
static bool opens_string(const struct script_statement *statement, char c)
{
    if (c != '\'' || !statement->text.size)
        return c == '"' || c == '\'';
    unsigned char before = statement->text.data[statement->text.size - 1];
    return !isalnum(before) && !strchr("_.)]}'\"", before);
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
        scanner->next += c == quote;
        put(statement, c, level + 1);
    }
}

static void copy_symbol(struct script_statement *statement, char c, struct nesting *open)
{
    open->parentheses -= c == ')' && open->parentheses;
    open->brackets -= (c == ']' || c == '}') && open->brackets;
    put(statement, c, open->parentheses + open->brackets);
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
        long level = open.parentheses + open.brackets;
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
        } else if (opens_string(statement, c)) {
            copy_string(scanner, statement, level);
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
    while (*scanner->next && !statement->text.size)
        scan(scanner, statement);
    return statement->text.size;
}

void script_statement_free(struct script_statement *statement)
{
    buffer_free(&statement->text);
    buffer_free(&statement->levels);
}
