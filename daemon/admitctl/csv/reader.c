#include "admitctl/csv/reader.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "admitctl/csv/clock.h"
#include "admitctl/csv/header.h"
#include "admitctl/csv/value.h"
#include "base/memory.h"

/* The most of a cell or a name that a message shows. */
#define EXCERPT 80

struct csv_reader {
    struct text_window window;
    struct csv_header header;
    struct csv_row row, ahead;
    struct csv_place next;
    long rows_read;
    int group_width; /* after so many columns the first name comes again; 0 if it does not */
    bool last_column_was_empty; /* in some earlier row, with no separator after it */
    char decimal_mark;          /* 0 until a value shows it */
    long decimal_mark_line;
};

bool csv_is_dialogue(const char *path)
{
    struct stat in, out;
    return (strcmp(path, "-") ? stat(path, &in) : fstat(STDIN_FILENO, &in)) == 0 &&
           fstat(STDOUT_FILENO, &out) == 0 && !S_ISREG(in.st_mode) && !S_ISREG(out.st_mode);
}

struct csv_reader *csv_open(const char *path, struct csv_hints hints, struct error *error)
{
    struct csv_reader *reader = allocate(1, sizeof *reader);
    if (!text_window_open(&reader->window, path, error)) {
        free(reader);
        return NULL;
    }
    reader->window.in_dialogue = hints.answers_rows;
    if (!csv_header_find(&reader->header, &reader->window, hints, error)) {
        csv_close(reader);
        return NULL;
    }
    reader->next = reader->header.rows;
    reader->row.line = reader->header.names.line;
    for (int column = csv_column_count(reader) - 1; column > 1; column--)
        if (*csv_column_name(reader, 0) &&
            !strcmp(csv_column_name(reader, column), csv_column_name(reader, 0)))
            reader->group_width = column;
    return reader;
}

void csv_close(struct csv_reader *reader)
{
    if (!reader)
        return;
    text_window_close(&reader->window);
    csv_row_free(&reader->header.names);
    csv_row_free(&reader->row);
    csv_row_free(&reader->ahead);
    free(reader);
}

static const char *separator_name(char separator)
{
    switch (separator) {
    case ',':
        return "commas";
    case ';':
        return "semicolons";
    case '\t':
        return "tabs";
    case SEPARATOR_BLANKS:
        return "spaces";
    default:
        return "the declared separator";
    }
}

/* Any other short row may have lost a cell in its middle. */
static bool may_end_early(const struct csv_reader *reader)
{
    static const char *const remarks[] = {"comment", "note", "remark", "komment", "bemerk"};
    int cells = reader->row.count;
    for (int i = 0; cells == csv_column_count(reader) - 1 && i < COUNT_OF(remarks); i++)
        if (!strncasecmp(csv_column_name(reader, cells), remarks[i], strlen(remarks[i])))
            return true;
    return reader->group_width && reader->header.separator != SEPARATOR_BLANKS &&
           reader->row.filled % reader->group_width == 0;
}

static bool check_width(struct csv_reader *reader, struct error *error)
{
    const struct csv_row *row = &reader->row;
    char separator = reader->header.separator;
    int columns = csv_column_count(reader);
    /* Where "0,1," was a whole row, "0,1,5," is a decimal comma and not a trailing separator. */
    bool shifted = separator == ',' && reader->last_column_was_empty && row->filled == columns &&
                   row->count > columns;
    reader->last_column_was_empty |= row->count == columns && row->filled < columns;
    if ((row->count >= columns || may_end_early(reader)) && row->filled <= columns && !shifted)
        return true;

    int cells = row->filled > columns || separator == SEPARATOR_BLANKS ? row->filled : row->count;
    const char *fix = cells < columns ? "give every column a cell"
                      : separator == ','
                          ? "if a comma is a decimal mark, write a point instead or "
                            "separate with semicolons; quote text that holds one"
                          : "name every column, and quote text that holds a separator";
    return FAIL(error,
                "%s:%ld: this row has %d cell%s, but the header on line %ld has %d, separated by "
                "%s; %s",
                csv_file_name(reader), row->line, cells, cells == 1 ? "" : "s",
                reader->header.names.line, columns, separator_name(separator), fix);
}

/* Two stray quotes, such as ditto marks, make one well-formed cell of the rows between them. */
static bool check_quoted_lines(struct csv_reader *reader, struct csv_place place,
                               struct error *error)
{
    struct csv_row *inner = &reader->ahead;
    while (place.line + 1 < reader->next.line &&
           csv_skip_line(&reader->window, &place, error) == CSV_ROW) {
        struct csv_place after = place;
        /* A quote that is left open there fails the split, but the cells before it count. */
        csv_row_split(inner, &reader->window, &after, reader->header.separator, error);
        if (inner->count + 1 >= csv_column_count(reader) && csv_is_value(csv_row_cell(inner, 0)) &&
            csv_is_value(csv_cell(reader, 0)))
            return FAIL(error,
                        "%s:%ld: a quoted cell runs on into line %ld, which looks like a row of "
                        "its own; close or remove the quote",
                        csv_file_name(reader), csv_line(reader), place.line);
    }
    return true;
}

/* Where no time column would refuse it, a spreadsheet's last row would pass for a sample. */
static bool check_no_summary(const struct csv_reader *reader, struct error *error)
{
    static const char *const labels[] = {"total", "sum", "average", "mean"};
    const char *label = csv_cell(reader, 0);
    for (int i = 0; *label > '9' && i < COUNT_OF(labels); i++)
        if (!strcasecmp(label, labels[i]))
            return FAIL(error, "%s:%ld: the row \"%s\" is no sample; remove it, or put # before it",
                        csv_file_name(reader), csv_line(reader), label);
    return true;
}

/* LabVIEW writes its properties and the names again before each segment. */
static bool is_segment_header(const struct csv_reader *reader)
{
    const char *label = csv_cell(reader, 0);
    if (reader->header.maker != MADE_BY_LABVIEW || !*label || csv_is_value(label))
        return false;
    /* Under other names the columns are other channels, so that row is left to be refused. */
    for (int column = 0; !strcmp(label, "X_Value") && column < csv_column_count(reader); column++)
        if (strcmp(csv_cell(reader, column), csv_column_name(reader, column)) != 0)
            return false;
    return isalpha((unsigned char)*label) || *label == '*';
}

enum csv_result csv_next_row(struct csv_reader *reader, struct error *error)
{
    struct csv_place place;
    long last_line = reader->row.line;
    do {
        place = reader->next;
        reader->window.released = place.offset;
        enum csv_result result = csv_row_split(&reader->row, &reader->window, &reader->next,
                                               reader->header.separator, error);
        if (result == CSV_END)
            reader->row.line = last_line;
        if (result != CSV_ROW)
            return result;
    } while (!reader->row.filled || is_segment_header(reader) ||
             (reader->row.filled == 1 && !strcmp(csv_cell(reader, 0), "EOF")));
    reader->rows_read++;
    return check_quoted_lines(reader, place, error) && check_width(reader, error) &&
                   check_no_summary(reader, error)
               ? CSV_ROW
               : CSV_ERROR;
}

bool csv_writer_waits(struct csv_reader *reader)
{
    /* A blank line or a comment after the row is no reason to wait for another. */
    struct error ignored;
    for (struct csv_place place = reader->next; reader->window.in_dialogue;) {
        if (text_window_pauses_at(&reader->window, place.offset, 0))
            return true;
        struct csv_place inside = place;
        if ((text_window_at(&reader->window, place.offset) != '\n' &&
             !csv_skip_comment_mark(&reader->window, &inside)) ||
            place.line > reader->next.line + CSV_LOOK_AHEAD_LINES ||
            csv_skip_line(&reader->window, &place, &ignored) != CSV_ROW)
            break;
    }
    return false;
}

static bool learn_mark_from(struct csv_reader *reader, const struct csv_row *row)
{
    for (int column = 0; column < row->filled; column++) {
        struct csv_value cell = csv_value_parse(csv_row_cell(row, column));
        if (cell.kind == CELL_NUMBER && cell.mark && !cell.may_be_a_group) {
            reader->decimal_mark = cell.mark;
            reader->decimal_mark_line = row->line;
            return true;
        }
    }
    return false;
}

/* Looks for a number such as 0,5 that shows what the comma in 1,234 is. */
static bool learn_mark(struct csv_reader *reader)
{
    if (learn_mark_from(reader, &reader->row))
        return true;
    struct csv_place place = reader->next, limit = csv_look_ahead_limit(place);
    while (!csv_pauses_at(&reader->window, place) &&
           csv_row_peek(&reader->ahead, &reader->window, &place, &limit,
                        reader->header.separator) == CSV_ROW)
        if (learn_mark_from(reader, &reader->ahead))
            return true;
    return false;
}

static const char *mark_name(char mark)
{
    return mark == ',' ? "comma" : "point";
}

/* A file keeps to one decimal mark. */
static bool check_mark(struct csv_reader *reader, const struct csv_value *cell, struct error *error)
{
    if (!cell->mark)
        return true;
    /* Semicolons come from the locales in which a point sets thousands apart. */
    bool doubtful = cell->may_be_a_group && (cell->mark == ',' || reader->header.separator == ';');
    if (!reader->decimal_mark && doubtful && !learn_mark(reader))
        return FAIL(error,
                    "could be %g or %.0f; add a 0 at its end if the %s is a decimal mark, else "
                    "remove it",
                    cell->value, cell->value * 1000, mark_name(cell->mark));
    if (!reader->decimal_mark) {
        reader->decimal_mark = cell->mark;
        reader->decimal_mark_line = csv_line(reader);
    }
    return cell->mark == reader->decimal_mark ||
           FAIL(error,
                "has a %s, but line %ld has a decimal %s; use one decimal mark throughout, and "
                "no thousands separators",
                mark_name(cell->mark), reader->decimal_mark_line, mark_name(reader->decimal_mark));
}

static bool row_has_value(const struct csv_row *row)
{
    struct clock_reading clock;
    for (int column = 0; column < row->filled; column++)
        if (csv_is_value(csv_row_cell(row, column)) ||
            clock_parse(csv_row_cell(row, column), &clock))
            return true;
    return false;
}

static bool check_value(struct csv_reader *reader, const struct csv_value *cell,
                        struct error *error)
{
    switch (cell->kind) {
    case CELL_NUMBER:
    case CELL_WORD:
        return check_mark(reader, cell, error);
    case CELL_TOO_LARGE:
        return FAIL(error, "is too large for a double");
    case CELL_GROUPED:
        return FAIL(error, "is not one plain number; write it without thousands separators");
    default:
        /* Skipping a row of units would read milliseconds as seconds. */
        if (reader->rows_read == 1 && !row_has_value(&reader->row))
            return FAIL(error, "is not a number; if this row holds units, check that they are the "
                               "expected ones (time is in seconds) and put # before it");
        return FAIL(error, "is not a number; write one such as -1.5 or 2e-3, with no unit");
    }
}

bool csv_number(struct csv_reader *reader, int column, double *value, struct error *error)
{
    const char *text = csv_cell(reader, column), *name = csv_column_name(reader, column);
    struct csv_value cell = csv_value_parse(text);
    if (check_value(reader, &cell, error)) {
        *value = cell.value;
        return true;
    }
    if (*text)
        error_prefix(error, "\"%.*s\" ", text_excerpt_length(text, EXCERPT), text);
    else
        error_set(error, "the cell is empty; fill it in or remove the row");
    if (*name)
        error_prefix(error, "%.*s: ", text_excerpt_length(name, 2 * EXCERPT), name);
    else
        error_prefix(error, "%d: ", column + 1);
    error_prefix(error, "%s:%ld: column ", csv_file_name(reader), csv_line(reader));
    return false;
}

int csv_column_count(const struct csv_reader *reader)
{
    return reader->header.names.filled;
}

const char *csv_column_name(const struct csv_reader *reader, int column)
{
    return csv_row_cell(&reader->header.names, column);
}

enum csv_maker csv_maker(const struct csv_reader *reader)
{
    return reader->header.maker;
}

bool csv_has_column_groups(const struct csv_reader *reader)
{
    return reader->group_width;
}

const char *csv_cell(const struct csv_reader *reader, int column)
{
    return csv_row_cell(&reader->row, column);
}

long csv_line(const struct csv_reader *reader)
{
    return reader->row.line;
}

const char *csv_file_name(const struct csv_reader *reader)
{
    return reader->window.name;
}

double csv_progress(const struct csv_reader *reader)
{
    return text_window_progress(&reader->window, reader->next.offset);
}
