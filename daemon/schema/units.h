/* Numbers, durations and truth values as people write them. No result depends on the locale. */
#pragma once

#include "base/error.h"

/* Decimal notation, or an infinity (.inf, -.inf). Never NaN. */
bool parse_number(const char *text, double *value, struct error *error);

/* "250ms", "1 s", "50us"; a bare number is seconds. "1ms" and "0.001" give the same bits. */
bool parse_duration(const char *text, double *seconds, struct error *error);

/* true, yes, on, 1 and their opposites, in any letter case. */
bool parse_bool(const char *text, bool *value, struct error *error);

struct duration_text {
    char text[40];
};

/* In the most readable unit that parses back to the same bits. */
struct duration_text duration_format(double seconds);
