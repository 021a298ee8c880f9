/* What the text of one cell means. Private to the CSV reader. */
#pragma once

#include <stdbool.h>

struct csv_value {
    enum csv_value_kind {
        CELL_TEXT,
        CELL_GROUPED, /* digits with several marks, as in 1,234.5 */
        CELL_TOO_LARGE,
        CELL_WORD, /* nan, true and the like */
        CELL_NUMBER,
    } kind;
    double value;
    char mark;           /* the decimal mark that `value` assumes: '.', ',' or 0 for none */
    bool may_be_a_group; /* the mark could set thousands apart instead, as in 1,234 */
};

struct csv_value csv_value_parse(const char *cell);

static inline bool csv_is_value(const char *cell)
{
    return csv_value_parse(cell).kind != CELL_TEXT;
}
