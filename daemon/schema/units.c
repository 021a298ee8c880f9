#include "schema/units.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/number.h"

#define DIGITS "0123456789"
#define LONGEST_MANTISSA 400

struct decimal {
    size_t mantissa_length; /* 0 if the text does not start with a number */
    long exponent;
    const char *rest;
};

/* strtod alone would also take hexadecimal, "nan" and leading blanks. */
static struct decimal scan_decimal(const char *text)
{
    const char *at = text + (*text == '+' || *text == '-');
    size_t digits = strspn(at, DIGITS);
    at += digits;
    if (*at == '.') {
        size_t fraction = strspn(at + 1, DIGITS);
        at += 1 + fraction;
        digits += fraction;
    }
    if (!digits || at - text > LONGEST_MANTISSA)
        return (struct decimal){.rest = text};

    struct decimal decimal = {.mantissa_length = at - text, .rest = at};
    if (*at == 'e' || *at == 'E') {
        const char *power = at + 1 + (at[1] == '+' || at[1] == '-');
        size_t length = strspn(power, DIGITS);
        if (length >= 1 && length <= 4) {
            decimal.exponent = strtol(at + 1, NULL, 10);
            decimal.rest = power + length;
        }
    }
    return decimal;
}

/* Moving the exponent in the text rounds once; multiplying afterwards would round twice. */
static double decimal_value(const char *text, struct decimal decimal, int shift)
{
    char shifted[LONGEST_MANTISSA + 32];
    snprintf(shifted, sizeof shifted, "%.*se%ld", (int)decimal.mantissa_length, text,
             decimal.exponent + shift);
    return strtod(shifted, NULL);
}

static bool is_one_of(const char *text, const char *const *words)
{
    for (; *words; words++)
        if (strcasecmp(text, *words) == 0)
            return true;
    return false;
}

static bool has_decimal_comma(struct decimal decimal)
{
    return decimal.mantissa_length && decimal.rest[0] == ',' && strspn(decimal.rest + 1, DIGITS);
}

static bool refuse_comma(const char *text, struct error *error)
{
    return FAIL(error,
                "'%.60s' has a comma in it; write numbers with a decimal point and no "
                "thousands separator",
                text);
}

bool parse_number(const char *text, double *value, struct error *error)
{
    const char *magnitude = text + (*text == '+' || *text == '-');
    if (is_one_of(magnitude, (const char *const[]){".inf", "inf", "infinity", NULL})) {
        *value = *text == '-' ? -INFINITY : INFINITY;
        return true;
    }
    if (is_one_of(magnitude, (const char *const[]){".nan", "nan", NULL}))
        return FAIL(error, "'%s' is not finite; a number is needed", text);

    struct decimal decimal = scan_decimal(text);
    if (has_decimal_comma(decimal))
        return refuse_comma(text, error);
    if (!decimal.mantissa_length || *decimal.rest)
        return FAIL(error, "'%.60s' is not a number; write one like 2.5 or 1e-3, with no unit",
                    text);
    *value = decimal_value(text, decimal, 0);
    return isfinite(*value) || FAIL(error, "'%.60s' is too large to be finite", text);
}

static const struct time_unit {
    const char *name;
    int exponent;
} time_units[] = {{"s", 0}, {"ms", -3}, {"us", -6}, {"ns", -9}, {"µs", -6}, {"μs", -6}, {"", 0}};

bool parse_duration(const char *text, double *seconds, struct error *error)
{
    struct decimal decimal = scan_decimal(text);
    if (has_decimal_comma(decimal))
        return refuse_comma(text, error);

    const char *unit = decimal.rest + strspn(decimal.rest, " ");
    if (strncmp(unit, "\u00a0", 2) == 0)
        unit += 2;
    for (int i = 0; decimal.mantissa_length && i < COUNT_OF(time_units); i++) {
        if (strcasecmp(unit, time_units[i].name) == 0) {
            *seconds = decimal_value(text, decimal, time_units[i].exponent);
            return isfinite(*seconds) || FAIL(error, "'%.60s' is too large to be finite", text);
        }
    }
    return FAIL(error, "'%.60s' is not a duration; write one like 250ms, 50us or 1.5s", text);
}

bool parse_bool(const char *text, bool *value, struct error *error)
{
    bool yes = is_one_of(text, (const char *const[]){"true", "yes", "on", "1", NULL});
    if (!yes && !is_one_of(text, (const char *const[]){"false", "no", "off", "0", NULL}))
        return FAIL(error, "'%.60s' is neither true nor false", text);
    *value = yes;
    return true;
}

struct duration_text duration_format(double seconds)
{
    struct duration_text result;
    if (seconds != 0 && fabs(seconds) < 1) {
        bool micro = fabs(seconds) < 1e-3;
        snprintf(result.text, sizeof result.text, "%.12g%s", seconds * (micro ? 1e6 : 1e3),
                 micro ? "us" : "ms");
        double back;
        struct error error;
        if (parse_duration(result.text, &back, &error) && back == seconds)
            return result;
    }
    snprintf(result.text, sizeof result.text, "%ss", number_format(seconds).text);
    return result;
}
