/* Times of day in a cell, with or without a date. Private to the log reader. */
#pragma once

#include <stdbool.h>

struct clock_reading {
    long double seconds; /* since 1970 if `has_date`, else since midnight */
    bool has_date, has_fraction;
};

/*
 * 10:15:59.998, 10:15:59,998 PM, or ISO 8601 with or without its T and its zone. A date such as
 * 3/2/26, whose order nobody knows, is passed over.
 */
bool clock_parse(const char *cell, struct clock_reading *reading);
