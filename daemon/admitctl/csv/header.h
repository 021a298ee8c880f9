/* Finds a table's header row and its separator. Private to the CSV reader. */
#pragma once

#include "admitctl/csv/row.h"

struct csv_header {
    struct csv_row names;
    char separator;
    struct csv_place rows; /* the line after the header */
};

/* Fills a zeroed `header`, whose names the caller frees even on failure. */
bool csv_header_find(struct csv_header *header, struct text_window *window, csv_knows_column knows,
                     void *context, struct error *error);
