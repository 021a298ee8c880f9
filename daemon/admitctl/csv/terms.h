/* What the layers of the CSV reader share: its limits, its hints, and how a read ends. */
#pragma once

#include <stdbool.h>

/* Whether the caller has a use for a column of this name. It is also asked about titles' words. */
typedef bool (*csv_knows_column)(const char *name, void *context);

#define CSV_MAX_ROW_BYTES (1L << 20)
#define CSV_MAX_COLUMNS 16384
/* How far the search for the header, or for a telling decimal mark, goes. */
#define CSV_LOOK_AHEAD_LINES 1000
#define CSV_LOOK_AHEAD_BYTES (4L << 20)

enum csv_result {
    CSV_ROW,
    CSV_END,
    CSV_ERROR,
};

/* Tools whose tables need knowledge that is not in them. */
enum csv_maker {
    MADE_BY_ANY,
    MADE_BY_ROS,
    MADE_BY_TWINCAT,
    MADE_BY_LABVIEW,
};

struct csv_hints {
    /* Tells the header from a title. If NULL or it knows no name, the likeliest row is used. */
    csv_knows_column knows;
    void *context;
    bool by_number; /* columns are asked for by number, so the table needs no header */
    /*
     * The writer may wait for an answer to each row. stdout is then flushed before each read, and
     * the format is settled from the rows that have come.
     */
    bool answers_rows;
};
