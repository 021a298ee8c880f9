/*
 * Tables as people save them, streamed in constant memory. The encoding, the separator (comma,
 * semicolon, tab or blanks), the decimal mark and the header row are found from the content. Blank
 * rows, comments and titles are skipped. What can be read in two ways is refused, with the fix.
 */
#pragma once

#include "base/error.h"

#define CSV_MAX_ROW_BYTES (1L << 20)
#define CSV_MAX_COLUMNS 16384
/* How far the search for the header, or for a telling decimal mark, goes. */
#define CSV_LOOK_AHEAD_LINES 1000
#define CSV_LOOK_AHEAD_BYTES (4L << 20)

struct csv_reader;

enum csv_result {
    CSV_ROW,
    CSV_END,
    CSV_ERROR,
};

/* Whether the caller has a use for a column of this name. It is also asked about titles' words. */
typedef bool (*csv_knows_column)(const char *name, void *context);

/*
 * Reads up to the header row; "-" is stdin. `knows` tells the header from a title above it. If it
 * is NULL or knows no name, the most header-like row is used. Returns NULL on failure.
 */
struct csv_reader *csv_open(const char *path, csv_knows_column knows, void *context,
                            struct error *error);
void csv_close(struct csv_reader *reader);

int csv_column_count(const struct csv_reader *reader);
/* Trimmed and unquoted. A name may be empty, or the same as another. */
const char *csv_column_name(const struct csv_reader *reader, int column);

/* Every row has a cell for each column. */
enum csv_result csv_next_row(struct csv_reader *reader, struct error *error);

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
