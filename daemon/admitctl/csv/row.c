#include "admitctl/csv/row.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

#define NO_BREAK_SPACE "\xc2\xa0"
#define PATIENCE_MS 100

/* A row being read. Past the length limit it seems to end, and finish_line refuses it. */
struct scanner {
    struct text_window *window;
    struct csv_place first, at;
    char separator;
    struct error *error;
};

static bool too_long(const struct scanner *scanner)
{
    return scanner->at.offset - scanner->first.offset > CSV_MAX_ROW_BYTES;
}

ALWAYS_INLINE int current(struct scanner *scanner)
{
    return too_long(scanner) ? TEXT_END : text_window_at(scanner->window, scanner->at.offset);
}

static bool is_blank(int c)
{
    return c == ' ' || c == '\t' || c == '\f' || c == '\v';
}

static bool ends_line(int c)
{
    return c == '\n' || c == TEXT_END;
}

static bool ends_cell(const struct scanner *scanner, int c)
{
    return ends_line(c) || c == scanner->separator ||
           (scanner->separator == SEPARATOR_BLANKS && is_blank(c));
}

static void skip_padding(struct scanner *scanner)
{
    for (int c; is_blank(c = current(scanner)) && !(c == '\t' && scanner->separator == '\t');)
        scanner->at.offset++;
}

static bool check_window(const struct scanner *scanner)
{
    struct text_window *window = scanner->window;
    if (text_window_at(window, scanner->at.offset) == TEXT_END && window->failed)
        return FAIL(scanner->error, "%s", window->failure.text);
    return true;
}

/* Goes past the end of the current line. */
static enum csv_result finish_line(struct scanner *scanner, struct csv_place *place)
{
    while (!ends_line(current(scanner)))
        scanner->at.offset++;
    if (too_long(scanner)) {
        error_set(scanner->error, "%s:%ld: the row is longer than the limit of %ld MiB",
                  scanner->window->name, scanner->first.line, CSV_MAX_ROW_BYTES >> 20);
        return CSV_ERROR;
    }
    if (!check_window(scanner))
        return CSV_ERROR;
    off_t next = scanner->at.offset + (current(scanner) == '\n');
    if (next == scanner->first.offset)
        return CSV_END;
    *place = (struct csv_place){next, scanner->at.line + 1};
    return CSV_ROW;
}

enum csv_result csv_skip_line(struct text_window *window, struct csv_place *place,
                              struct error *error)
{
    struct scanner scanner = {window, *place, *place, SEPARATOR_NONE, error};
    return finish_line(&scanner, place);
}

/* #N/A, #DIV/0! and their translations stand for a value: that row must not vanish as a comment. */
static bool is_spreadsheet_error(struct text_window *window, off_t offset)
{
    char word[16] = "";
    int c, length = 0;
    while (!ends_line(c = text_window_at(window, offset + length)) && !strchr(",;\t ", c)) {
        if (length == sizeof word - 1 || islower(c))
            return false;
        word[length++] = c;
    }
    if (length < 3)
        return false;
    if (!word[strspn(word, "#")])
        return c == ',' || c == ';';
    return strchr("!?", word[length - 1]) || !strncmp(word, "#N/", 3) || !strcmp(word, "#NV");
}

bool csv_skip_comment_mark(struct text_window *window, struct csv_place *place)
{
    struct scanner scanner = {window, *place, *place, '\t', NULL};
    skip_padding(&scanner);
    int c = current(&scanner);
    off_t offset = scanner.at.offset;
    /* The backquotes are the fence around a table copied from Markdown. */
    if (c != '%' && !(c == '#' && !is_spreadsheet_error(window, offset)) &&
        !(c == '`' && text_window_at(window, offset + 1) == '`'))
        return false;
    while (current(&scanner) == c)
        scanner.at.offset++;
    *place = scanner.at;
    return true;
}

static void add_cell(struct csv_row *row, const char *text, size_t size)
{
    while (size &&
           (isspace((unsigned char)*text) || (size > 1 && !memcmp(text, NO_BREAK_SPACE, 2)))) {
        size_t width = isspace((unsigned char)*text) ? 1 : 2;
        text += width;
        size -= width;
    }
    while (size && (isspace((unsigned char)text[size - 1]) ||
                    (size > 1 && !memcmp(text + size - 2, NO_BREAK_SPACE, 2))))
        size -= isspace((unsigned char)text[size - 1]) ? 1 : 2;

    if (row->count == row->capacity) {
        row->capacity = 2 * row->capacity + 16;
        row->starts = reallocate(row->starts, row->capacity, sizeof *row->starts);
    }
    row->starts[row->count++] = row->text.size;
    buffer_append(&row->text, text, size);
    buffer_append(&row->text, "", 1);
    if (size)
        row->filled = row->count;
}

static void undouble_quotes(char *cell)
{
    for (const char *from = cell; (*cell++ = *from);)
        from += from[0] == '"' && from[1] == '"' ? 2 : 1;
}

/* Moves from an opening quote past its closing one, which may be on a later line. */
static bool skip_quoted(struct scanner *scanner)
{
    scanner->at.offset++;
    for (int c; (c = current(scanner)) != TEXT_END; scanner->at.offset++) {
        scanner->at.line += c == '\n';
        if (c == '"') {
            scanner->at.offset++;
            if (current(scanner) != '"')
                return true;
        }
    }
    return false;
}

static bool read_cell(struct scanner *scanner, struct csv_row *row)
{
    struct csv_place start = scanner->at;
    if (current(scanner) == '"') {
        bool closed = skip_quoted(scanner);
        off_t end = scanner->at.offset;
        if (scanner->separator != SEPARATOR_BLANKS)
            skip_padding(scanner);
        if (closed && ends_cell(scanner, current(scanner))) {
            add_cell(row, text_window_from(scanner->window, start.offset + 1),
                     end - start.offset - 2);
            undouble_quotes(row->text.data + row->starts[row->count - 1]);
            /* In a lone column, "" is how pandas tells a missing value from a blank row. */
            if (scanner->separator == SEPARATOR_NONE)
                row->filled = 1;
            return true;
        }
        if (!closed || scanner->at.line != start.line)
            return check_window(scanner) &&
                   FAIL(scanner->error, "%s:%ld: the quote that opens cell %d is never closed",
                        scanner->window->name, start.line, row->count + 1);
        /* More follows the quotes, so they are part of the text. */
    }
    while (!ends_cell(scanner, current(scanner)))
        scanner->at.offset++;
    const char *text = text_window_from(scanner->window, start.offset);
    size_t size = scanner->at.offset - start.offset;
    /* A lone column's header does not show which separator may trail its rows. */
    while (scanner->separator == SEPARATOR_NONE && size && strchr(",;\t ", text[size - 1]))
        size--;
    add_cell(row, text, size);
    return true;
}

enum csv_result csv_row_split(struct csv_row *row, struct text_window *window,
                              struct csv_place *place, char separator, struct error *error)
{
    row->line = place->line;
    row->count = row->filled = 0;
    buffer_clear(&row->text);
    struct scanner scanner = {window, *place, *place, separator, error};
    if (csv_skip_comment_mark(window, &scanner.at))
        return finish_line(&scanner, place);

    for (;; scanner.at.offset++) {
        skip_padding(&scanner);
        if (!read_cell(&scanner, row))
            return CSV_ERROR;
        /* One more than the limit is the empty cell after a trailing separator. */
        if (row->filled > CSV_MAX_COLUMNS || row->count > CSV_MAX_COLUMNS + 1) {
            error_set(error, "%s:%ld: the row has more than the limit of %d columns", window->name,
                      row->line, CSV_MAX_COLUMNS);
            return CSV_ERROR;
        }
        if (ends_line(current(&scanner)))
            return finish_line(&scanner, place);
    }
}

struct csv_place csv_look_ahead_limit(struct csv_place place)
{
    return (struct csv_place){place.offset + CSV_LOOK_AHEAD_BYTES,
                              place.line + CSV_LOOK_AHEAD_LINES};
}

bool csv_place_is_past(const struct csv_place *place, const struct csv_place *limit)
{
    return place->offset > limit->offset || place->line > limit->line;
}

bool csv_pauses_at(struct text_window *window, struct csv_place place)
{
    return text_window_pauses_at(window, place.offset, PATIENCE_MS);
}

enum csv_result csv_row_peek(struct csv_row *row, struct text_window *window,
                             struct csv_place *place, const struct csv_place *limit, char separator)
{
    /* A fault is reported when the reader gets there. */
    struct error ignored;
    while (!csv_place_is_past(place, limit)) {
        enum csv_result result = csv_row_split(row, window, place, separator, &ignored);
        if (result != CSV_ROW || row->filled)
            return result;
    }
    return CSV_END;
}

const char *csv_row_cell(const struct csv_row *row, int column)
{
    return column < row->count ? row->text.data + row->starts[column] : "";
}

void csv_row_free(struct csv_row *row)
{
    buffer_free(&row->text);
    free(row->starts);
    *row = (struct csv_row){0};
}
