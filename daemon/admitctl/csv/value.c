#include "admitctl/csv/value.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"

#define DIGITS "0123456789"
#define TYPOGRAPHIC_MINUS "\xe2\x88\x92"
/* With the apostrophe, and the bytes of the no-break and narrow no-break spaces. */
#define DIGITS_AND_MARKS DIGITS ".,' \xc2\xa0\xe2\x80\xaf"

static const struct {
    const char *text;
    double value;
} words[] = {
    {"nan", NAN}, {"inf", INFINITY}, {"infinity", INFINITY},
    {"true", 1},  {"false", 0},      {"yes", 1},
    {"no", 0},    {"on", 1},         {"off", 0},
};

static struct csv_value parse_word(const char *text, bool has_sign)
{
    for (int i = 0; i < COUNT_OF(words); i++)
        if (!strcasecmp(text, words[i].text) && !(has_sign && isfinite(words[i].value)))
            return (struct csv_value){.kind = CELL_WORD, .value = words[i].value};
    return (struct csv_value){.kind = CELL_TEXT};
}

static size_t exponent_length(const char *text)
{
    if (*text != 'e' && *text != 'E')
        return 0;
    size_t sign = text[1] == '+' || text[1] == '-';
    size_t digits = strspn(text + 1 + sign, DIGITS);
    return digits ? 1 + sign + digits : 0;
}

/* The form is checked here because strtod also takes hexadecimal. */
static struct csv_value parse_digits(const char *text)
{
    size_t whole = strspn(text, DIGITS);
    char mark = text[whole] == '.' || text[whole] == ',' ? text[whole] : 0;
    size_t fraction = mark ? strspn(text + whole + 1, DIGITS) : 0;
    size_t mantissa = whole + (mark != 0) + fraction;
    size_t length = mantissa + exponent_length(text + mantissa);
    char plain[512]; /* %f prints the largest double in 316 */
    if (whole + fraction == 0 || length >= sizeof plain)
        return (struct csv_value){.kind = CELL_TEXT};
    if (text[length])
        return (struct csv_value){.kind = text[strspn(text, DIGITS_AND_MARKS)] ? CELL_TEXT
                                                                               : CELL_GROUPED};
    memcpy(plain, text, length + 1);
    if (mark)
        plain[whole] = '.';
    double value = strtod(plain, NULL);
    return (struct csv_value){
        .kind = isfinite(value) ? CELL_NUMBER : CELL_TOO_LARGE,
        .value = value,
        .mark = mark,
        .may_be_a_group =
            whole >= 1 && whole <= 3 && text[0] != '0' && fraction == 3 && length == mantissa,
    };
}

struct csv_value csv_value_parse(const char *cell)
{
    size_t sign = !strncmp(cell, TYPOGRAPHIC_MINUS, 3) ? 3 : *cell == '-' || *cell == '+';
    const char *text = cell + sign;
    struct csv_value result = *text > '9' ? parse_word(text, sign) : parse_digits(text);
    if (sign && *cell != '+')
        result.value = -result.value;
    return result;
}
