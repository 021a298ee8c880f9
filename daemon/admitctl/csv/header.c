/*
 * The header is the last row with a known name before the values of that name's column begin.
 * Failing that, it is the row of names that the most rows of values follow. LabVIEW and TwinCAT
 * surround theirs with rows of properties that would pass for either, so they are known by name.
 */
#include "admitctl/csv/header.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "admitctl/csv/value.h"

/* So many rows of values under a row of names settle that it is the header. */
#define CONVINCING_ROWS 20

static const struct csv_place first_line = {.offset = 0, .line = 1};

struct search {
    struct text_window *window;
    struct csv_hints hints;
    char declared_separator; /* by a sep= line, or 0 */
    struct csv_place start, limit;
    struct csv_row row;
    struct error *error;
};

/* One way to read one line as the header. */
struct candidate {
    struct csv_place place;
    bool commented; /* NumPy, gnuplot and ROS write the header as a comment */
    char separator;
    int width; /* 0: there is no candidate */
    int score;
    int known_column;
};

/* Rates the names in search->row, which it may overwrite; `next` is the line after them. */
typedef void (*candidate_rating)(struct search *search, struct candidate *candidate,
                                 struct csv_place next);

static void read_separator_line(struct search *search)
{
    struct csv_place next = first_line;
    if (csv_skip_line(search->window, &next, search->error) != CSV_ROW)
        return;
    const char *text = text_window_from(search->window, 0);
    text += *text == '"';
    if (!strncasecmp(text, "sep=", 4) && text[4] && strchr(",;\t |:", text[4])) {
        search->declared_separator = text[4];
        search->start = next;
    }
}

static void rate_by_known_names(struct search *search, struct candidate *candidate,
                                struct csv_place next __attribute__((unused)))
{
    for (int column = search->row.filled - 1; column >= 0; column--) {
        const char *name = csv_row_cell(&search->row, column);
        /* The 2 of --map 2=... must not make a header of a row that holds a 2. */
        if (name[strspn(name, "0123456789")] && search->hints.knows(name, search->hints.context)) {
            candidate->score++;
            candidate->known_column = column;
        }
    }
    if (!candidate->score)
        candidate->width = 0;
}

static int count_cells(const struct csv_row *row, enum csv_value_kind kind)
{
    int count = 0;
    for (int column = 0; column < row->filled; column++) {
        const char *cell = csv_row_cell(row, column);
        count += *cell && csv_value_parse(cell).kind == kind;
    }
    return count;
}

static void rate_by_rows_below(struct search *search, struct candidate *candidate,
                               struct csv_place next)
{
    struct csv_row *row = &search->row;
    if (count_cells(row, CELL_NUMBER) || !count_cells(row, CELL_TEXT)) {
        candidate->width = 0;
        return;
    }
    while (candidate->score < CONVINCING_ROWS &&
           !(candidate->score && csv_pauses_at(search->window, next)) &&
           csv_row_peek(row, search->window, &next, &search->limit, candidate->separator) ==
               CSV_ROW &&
           row->filled <= candidate->width && row->count >= candidate->width &&
           count_cells(row, CELL_NUMBER) + count_cells(row, CELL_WORD))
        candidate->score++;
}

/* Splits a line into search->row by the first separator that it holds, and returns that. */
static char split_by_any(struct search *search, struct csv_place place)
{
    static const char usual[] = {'\t', ';', ',', SEPARATOR_BLANKS, 0};
    const char declared[] = {search->declared_separator, 0};
    struct error ignored;
    for (const char *separator = *declared ? declared : usual; *separator; separator++) {
        struct csv_place next = place;
        if (csv_row_split(&search->row, search->window, &next, *separator, &ignored) == CSV_ROW &&
            search->row.filled > 1)
            return *separator;
    }
    csv_row_split(&search->row, search->window, &place, SEPARATOR_NONE, &ignored);
    return SEPARATOR_NONE;
}

static bool holds_values(struct search *search, struct csv_place place)
{
    split_by_any(search, place);
    return count_cells(&search->row, CELL_NUMBER) || count_cells(&search->row, CELL_WORD);
}

/* Moves on a line, but ends where a writer waits for the answer to a row of values. */
static enum csv_result next_line(struct search *search, struct csv_place *place,
                                 struct error *error)
{
    bool is_values = search->window->in_dialogue && holds_values(search, *place);
    enum csv_result result = csv_skip_line(search->window, place, error);
    return result == CSV_ROW && is_values && csv_pauses_at(search->window, *place) ? CSV_END
                                                                                   : result;
}

/* The best reading of the line at `place`. */
static struct candidate rate_line(struct search *search, struct csv_place place,
                                  candidate_rating rate)
{
    static const char usual[] = {'\t', ';', ',', SEPARATOR_BLANKS, SEPARATOR_NONE, 0};
    const char declared[] = {search->declared_separator, 0};
    bool commented = csv_skip_comment_mark(search->window, &place), punctuated = false;
    struct candidate best = {0};
    for (const char *separator = *declared ? declared : usual; *separator; separator++) {
        /* Beside a real separator, blanks are part of the names. */
        if (*separator == SEPARATOR_BLANKS && punctuated)
            continue;
        struct csv_place next = place;
        struct error ignored;
        if (csv_row_split(&search->row, search->window, &next, *separator, &ignored) != CSV_ROW)
            continue;
        /* One name is a lone column, whatever trails it. */
        if (search->row.filled < (*declared || *separator == SEPARATOR_NONE ? 1 : 2))
            continue;
        punctuated = true;
        struct candidate candidate = {place, commented, *separator, search->row.filled, 0, 0};
        rate(search, &candidate, next);
        if (candidate.width && (!best.width || candidate.score > best.score))
            best = candidate;
    }
    return best;
}

static bool holds_value_under(struct search *search, struct csv_place place,
                              const struct candidate *header)
{
    struct error ignored;
    return csv_row_split(&search->row, search->window, &place, header->separator, &ignored) ==
               CSV_ROW &&
           csv_is_value(csv_row_cell(&search->row, header->known_column));
}

static bool replaces(const struct candidate *later, const struct candidate *earlier)
{
    if (!later->width || !earlier->width)
        return later->width;
    if (later->commented != earlier->commented)
        return earlier->commented;
    return later->width != earlier->width || later->score >= earlier->score;
}

/* It reads no further than the first row of values, so that a live pipe is not held up. */
static struct candidate find_by_known_names(struct search *search)
{
    struct candidate best = {0};
    struct error ignored;
    for (struct csv_place place = search->start; !csv_place_is_past(&place, &search->limit);) {
        if (best.width && holds_value_under(search, place, &best))
            break;
        struct candidate candidate = rate_line(search, place, rate_by_known_names);
        if (replaces(&candidate, &best))
            best = candidate;
        if (next_line(search, &place, &ignored) != CSV_ROW)
            break;
    }
    return best;
}

static bool outranks(const struct candidate *later, const struct candidate *earlier)
{
    if (!later->width || !earlier->width)
        return later->width;
    if (later->score != earlier->score)
        return later->score > earlier->score;
    if (later->commented != earlier->commented)
        return earlier->commented;
    return later->commented || later->width > earlier->width;
}

static bool find_by_rows_below(struct search *search, struct candidate *best)
{
    enum csv_result result = CSV_ROW;
    *best = (struct candidate){0};
    for (struct csv_place place = search->start;
         result == CSV_ROW && !csv_place_is_past(&place, &search->limit);) {
        struct candidate candidate = rate_line(search, place, rate_by_rows_below);
        if (outranks(&candidate, best))
            *best = candidate;
        if (best->score == CONVINCING_ROWS && !best->commented)
            break;
        result = next_line(search, &place, search->error);
    }
    if (best->score || (best->width && !best->commented && result != CSV_ERROR))
        return true;
    if (result == CSV_ERROR)
        return false;

    struct csv_place place = search->start;
    if (result == CSV_END && csv_row_peek(&search->row, search->window, &place, &search->limit,
                                          SEPARATOR_NONE) == CSV_END)
        return FAIL(search->error, "%s: the file is empty; it needs a header row and values",
                    search->window->name);
    return FAIL(search->error,
                "%s: found no header row; put a row that names the columns above the values, "
                "within the first %d lines",
                search->window->name, CSV_LOOK_AHEAD_LINES);
}

/* Rows of values above the header would otherwise be dropped as its title. */
static bool check_title(struct search *search, const struct candidate *header)
{
    struct csv_place place = search->start;
    struct csv_place limit = {header->place.offset, header->place.line - 1};
    struct csv_row *row = &search->row;
    while (csv_row_peek(row, search->window, &place, &limit, header->separator) == CSV_ROW)
        if (row->filled == header->width && count_cells(row, CELL_NUMBER) == header->width)
            return FAIL(search->error,
                        "%s:%ld: this row of values stands above the header on line %ld; move the "
                        "header up, or put # before the row",
                        search->window->name, row->line, header->place.line);
    return true;
}

/* A first row past the limits is refused as such, not passed over as a title. */
static bool check_size(struct search *search)
{
    struct csv_place place = search->start;
    csv_skip_comment_mark(search->window, &place);
    for (const char *separator = "\t;,"; *separator; separator++) {
        struct csv_place next = place;
        if (csv_row_split(&search->row, search->window, &next, *separator, search->error) ==
                CSV_ERROR &&
            search->row.count > CSV_MAX_COLUMNS)
            return false;
    }
    return true;
}

/* Takes LabVIEW's X_Value row, or TwinCAT's last row of "Name" above the channels' properties. */
static bool find_by_maker(struct search *search, struct csv_header *header, struct candidate *best)
{
    struct candidate names = {0};
    bool in_properties = false;
    struct error ignored;
    for (struct csv_place place = search->start; !csv_place_is_past(&place, &search->limit);) {
        char separator = split_by_any(search, place);
        const char *label = csv_row_cell(&search->row, 0);
        if (!strcasecmp(label, "X_Value") && !count_cells(&search->row, CELL_NUMBER)) {
            *best = (struct candidate){place, .separator = separator};
            header->maker = MADE_BY_LABVIEW;
            return true;
        }
        if (csv_value_parse(label).kind == CELL_NUMBER && !in_properties)
            return false;
        if (csv_value_parse(label).kind == CELL_NUMBER ||
            (in_properties && !*label && count_cells(&search->row, CELL_NUMBER))) {
            *best = names;
            header->rows = place;
            header->maker = MADE_BY_TWINCAT;
            return true;
        }
        if (!strcasecmp(label, "Name") && !in_properties)
            names = (struct candidate){place, .separator = separator};
        in_properties |=
            names.separator &&
            (!strcasecmp(label, "Data-Type") || !strncasecmp(label, "SampleTime", 10) ||
             !strcasecmp(label, "SymbolComment") || !strcasecmp(label, "SymbolName"));
        if (next_line(search, &place, &ignored) != CSV_ROW)
            break;
    }
    return false;
}

/* Whether search->row, which holds numbers, has names such as 0,1,2 or t,101,205. */
static bool has_numbers_for_names(const struct search *search)
{
    bool known = false, counts_up = true;
    double last = NAN;
    for (int column = 0; column < search->row.filled; column++) {
        const char *cell = csv_row_cell(&search->row, column);
        struct csv_value value = csv_value_parse(cell);
        known |= *cell && search->hints.knows(cell, search->hints.context);
        counts_up &= !value.mark && (isnan(last) || value.value == last + 1);
        last = *cell ? value.value : NAN;
    }
    return known && (counts_up || isalpha((unsigned char)*csv_row_cell(&search->row, 0)));
}

/* A table that begins with numbers, for a caller who gives columns by number. */
static bool find_numbered(struct search *search, struct csv_header *header, struct candidate *best)
{
    struct csv_place place = search->start;
    struct error ignored;
    while (!holds_values(search, place))
        if (search->row.filled || csv_place_is_past(&place, &search->limit) ||
            csv_skip_line(search->window, &place, &ignored) != CSV_ROW)
            return false;
    *best = (struct candidate){place, .separator = split_by_any(search, place)};
    if (!has_numbers_for_names(search))
        header->rows = place;
    return true;
}

static bool choose(struct search *search, struct csv_header *header, struct candidate *best)
{
    read_separator_line(search);
    if (!check_size(search))
        return false;
    if (find_by_maker(search, header, best))
        return true;
    if (search->hints.knows)
        *best = find_by_known_names(search);
    if (!best->width || best->commented) {
        /* A comment may merely mention a known name, above a header that has none. */
        struct candidate plain;
        bool found = find_by_rows_below(search, &plain);
        if (!best->width && !plain.score && search->hints.by_number &&
            find_numbered(search, header, best))
            return true;
        if (!found && !best->width)
            return false;
        if (found && (!best->width || (!plain.commented && plain.score)))
            *best = plain;
    }
    return check_title(search, best);
}

static bool read_names(struct csv_header *header, struct text_window *window,
                       const struct candidate *best, struct error *error)
{
    struct csv_row *names = &header->names;
    struct csv_place next = best->place;
    header->separator = best->separator;
    if (csv_row_split(names, window, &next, best->separator, error) != CSV_ROW)
        return false;
    if (!header->rows.line) {
        header->rows = next;
    } else if (header->rows.line == best->place.line) {
        /* There is no header: the first row only gives the width. */
        names->filled = names->count - (names->count > names->filled);
        memset(names->text.data, 0, names->text.size);
    }
    const char *first = csv_row_cell(names, 0), *second = csv_row_cell(names, 1);
    if (!strcmp(first, "rosbagTimestamp") ||
        (!strcmp(first, best->commented ? "time" : "%time") &&
         (!strncmp(second, "field.", 6) || !strncmp(second, "field0", 6))))
        header->maker = MADE_BY_ROS;
    return true;
}

bool csv_header_find(struct csv_header *header, struct text_window *window, struct csv_hints hints,
                     struct error *error)
{
    struct search search = {
        .window = window,
        .hints = hints,
        .start = first_line,
        .limit = csv_look_ahead_limit(first_line),
        .error = error,
    };
    struct candidate best = {0};
    bool found = choose(&search, header, &best);
    csv_row_free(&search.row);
    return found && read_names(header, window, &best, error);
}
