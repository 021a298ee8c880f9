/*
 * Tables as people save them, streamed in constant memory. The encoding, the separator (comma,
 * semicolon, tab or blanks), the decimal mark and the header row are found from the content. Blank
 * rows, comments and titles are skipped. What can be read in two ways is refused, with the fix.
 */
#pragma once

#include "admitctl/csv/terms.h"
#include "base/error.h"

struct csv_reader;

/* Whether neither `path` nor stdout is a file, so that one program may be at the end of both. */
bool csv_is_dialogue(const char *path);

/* Reads up to the header row; "-" is stdin. Returns NULL on failure. */
struct csv_reader *csv_open(const char *path, struct csv_hints hints, struct error *error);
void csv_close(struct csv_reader *reader);

int csv_column_count(const struct csv_reader *reader);
/* Trimmed and unquoted. A name may be empty, or the same as another. */
const char *csv_column_name(const struct csv_reader *reader, int column);

enum csv_maker csv_maker(const struct csv_reader *reader);
/* Whether the first name comes again, as where each channel has a time column of its own. */
bool csv_has_column_groups(const struct csv_reader *reader);

/* Only a comment, or whole groups of columns, may be missing at a row's end; they read as empty. */
enum csv_result csv_next_row(struct csv_reader *reader, struct error *error);
/* With `answers_rows`, whether nothing has come after the current row. Never blocks. */
bool csv_writer_waits(struct csv_reader *reader);

/*
 * A cell of the current row as a value: a decimal number, nan, inf, true, false, yes, no, on or
 * off. Cells that are not asked for may hold anything. Errors read FILE:LINE: column NAME: cause.
 */
bool csv_number(struct csv_reader *reader, int column, double *value, struct error *error);
/* Trimmed and unquoted; valid until the next row. */
const char *csv_cell(const struct csv_reader *reader, int column);

/* The line on which the current row starts; the header's before the first row. */
long csv_line(const struct csv_reader *reader);
const char *csv_file_name(const struct csv_reader *reader);
/* The share of the file that has been read, 0 to 1; negative for a pipe. */
double csv_progress(const struct csv_reader *reader);
