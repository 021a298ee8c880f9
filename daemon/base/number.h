/* Doubles as text. */
#pragma once

struct number_text {
    char text[32];
};

/* The fewest of 15, 16 or 17 digits that read back as the same double; "inf", "-inf", "nan". */
struct number_text number_format(double value);
