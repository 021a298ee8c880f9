/* What the layers of the CSV reader share: its limits, and how a read ends. */
#pragma once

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
