/* Cuts the text of a table into rows and cells. Private to the CSV reader. */
#pragma once

#include "admitctl/csv/terms.h"
#include "admitctl/csv/text_window.h"

/* Any other separator is the character itself. */
#define SEPARATOR_BLANKS ' '
#define SEPARATOR_NONE '\n'

/* The start of a line. Copy it to look ahead. */
struct csv_place {
    off_t offset;
    long line;
};

/* Start from {0}, and use it again for the next row. */
struct csv_row {
    long line;
    int count;
    int filled;         /* the count without the empty cells at the end */
    struct buffer text; /* the cells, each ended by a NUL */
    size_t *starts;
    int capacity;
};

/* Splits the row at `place`, even an empty one, and moves on. A comment gives no cells. */
enum csv_result csv_row_split(struct csv_row *row, struct text_window *window,
                              struct csv_place *place, char separator, struct error *error);

/*
 * Whether the writer in a dialogue has stopped at `place`, so that looking further would hang it.
 * One that is merely slow gets a moment.
 */
bool csv_pauses_at(struct text_window *window, struct csv_place place);

/* Splits the next row that holds anything, giving up with CSV_END where `limit` is passed. */
enum csv_result csv_row_peek(struct csv_row *row, struct text_window *window,
                             struct csv_place *place, const struct csv_place *limit,
                             char separator);

/* The limit for looking ahead from `place`, and whether it has been passed. */
struct csv_place csv_look_ahead_limit(struct csv_place place);
bool csv_place_is_past(const struct csv_place *place, const struct csv_place *limit);

/* If the line is a comment, moves `place` past its mark and returns true. */
bool csv_skip_comment_mark(struct text_window *window, struct csv_place *place);
/* Moves to the next line, whatever quotes this one holds. */
enum csv_result csv_skip_line(struct text_window *window, struct csv_place *place,
                              struct error *error);

/* "" past the last cell. */
const char *csv_row_cell(const struct csv_row *row, int column);
void csv_row_free(struct csv_row *row);
