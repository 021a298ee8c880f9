/* Finds a table's header row and its separator. Private to the CSV reader. */
#pragma once

#include "admitctl/csv/row.h"

struct csv_header {
    struct csv_row names;
    char separator;
    struct csv_place rows; /* where the values begin */
    enum csv_maker maker;
};

/* Fills a zeroed `header`, whose names the caller frees even on failure. */
bool csv_header_find(struct csv_header *header, struct text_window *window, struct csv_hints hints,
                     struct error *error);
