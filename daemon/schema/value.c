#include "schema/value.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/expression.h"
#include "base/number.h"
#include "schema/units.h"

#define LETTERS_AND_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

static void format_number(const struct param *param, double value, struct buffer *out)
{
    if (isinf(value))
        buffer_printf(out, value < 0 ? "-.inf" : ".inf");
    else if (param->type == PARAM_DURATION)
        buffer_printf(out, "%s", duration_format(value).text);
    else if (fabs(value) == LARGEST)
        buffer_printf(out, value < 0 ? "-1e9" : "1e9");
    else
        buffer_printf(out, "%s", number_format(value).text);
}

static bool allows_infinity(const struct param *param, double infinity)
{
    return (param->flags & UNBOUNDED) &&
           (infinity > 0 ? param->max == LARGEST : param->min == -LARGEST);
}

void value_describe_range(const struct param *param, struct buffer *out)
{
    if (param->type == PARAM_CHOICE) {
        for (int i = 0; param->choices[i]; i++)
            buffer_printf(out, "%s%s", i ? ", " : "one of ", param->choices[i]);
    } else if (param->min < param->max) {
        buffer_printf(out, "%s", param->flags & ABOVE_MIN ? "above " : "");
        format_number(param, allows_infinity(param, -1) ? -INFINITY : param->min, out);
        buffer_printf(out, "%s", param->flags & ABOVE_MIN ? ", up to " : " to ");
        buffer_printf(out, "%s", param->flags & BELOW_MAX ? "below " : "");
        format_number(param, allows_infinity(param, 1) ? INFINITY : param->max, out);
    }
}

static bool refuse_with_range(const struct param *param, const char *text, const char *cause,
                              struct error *error)
{
    struct buffer range = {0};
    value_describe_range(param, &range);
    error_set(error, "'%.60s' is %s; it must be %s", text, cause, buffer_text(&range));
    buffer_free(&range);
    return false;
}

static bool read_quantity(const struct param *param, const char *text, double *value,
                          struct error *error)
{
    bool duration = param->type == PARAM_DURATION;
    if (duration ? parse_duration(text, value, error) : parse_number(text, value, error))
        return true;

    /* Register addresses are often documented in hexadecimal. */
    if (param->type == PARAM_INTEGER && strncasecmp(text, "0x", 2) == 0 && text[2] &&
        !text[2 + strspn(text + 2, "0123456789abcdefABCDEF")]) {
        *value = strtod(text, NULL);
        return true;
    }
    if (!(param->flags & ARITHMETIC) || strchr(text, ','))
        return false;
    if (expression_evaluate(text, NULL, value, error))
        return true;
    error_prefix(error, "'%.60s' is not a number, nor arithmetic such as 20*pi/180: ", text);
    return false;
}

static bool parse_quantity(const struct param *param, const char *text, double *field,
                           struct error *error)
{
    double value;
    if (!read_quantity(param, text, &value, error))
        return false;
    /* Where a tool has no infinity, people write 1e20 or the largest float for "no limit". */
    if (fabs(value) > LARGEST && allows_infinity(param, value))
        value = copysign(INFINITY, value);
    if (!isfinite(value)) {
        if (isnan(value) || !allows_infinity(param, value))
            return refuse_with_range(param, text, "not finite", error);
    } else if (value < param->min || value > param->max ||
               (value == param->min && (param->flags & ABOVE_MIN)) ||
               (value == param->max && (param->flags & BELOW_MAX))) {
        return refuse_with_range(param, text, "out of range", error);
    }
    *field = value + 0.0; /* -0 and 0 are one value */
    return true;
}

static bool parse_integer(const struct param *param, const char *text, int *field,
                          struct error *error)
{
    double value;
    if (!parse_quantity(param, text, &value, error))
        return false;
    if (value != floor(value))
        return refuse_with_range(param, text, "not a whole number", error);
    *field = (int)value;
    return true;
}

static bool parse_choice(const struct param *param, const char *text, int *field,
                         struct error *error)
{
    for (int i = 0; param->choices[i]; i++) {
        if (strcasecmp(text, param->choices[i]) == 0) {
            *field = i;
            return true;
        }
    }
    return refuse_with_range(param, text, "not known", error);
}

static bool parse_text(const struct param *param, const char *text, char *field, size_t size,
                       struct error *error)
{
    size_t length = strlen(text);
    if (length == 0)
        return FAIL(error, "it is empty");
    if (length >= size)
        return FAIL(error, "'%.60s' is too long; the limit is %zu characters", text, size - 1);
    if ((param->flags & IDENTIFIER) &&
        (text[strspn(text, LETTERS_AND_DIGITS "_-")] || *text == '-'))
        return FAIL(error,
                    "'%s' is not a valid name; use letters, digits, _ and, after the "
                    "first character, -",
                    text);
    for (size_t i = 0; i < length; i++)
        if (!isascii(text[i]) || iscntrl((unsigned char)text[i]))
            return FAIL(error, "character %zu is not printable ASCII", i + 1);
    memset(field, 0, size);
    memcpy(field, text, length + 1);
    return true;
}

static bool append_number(const struct param *param, const char *text, struct numbers *numbers,
                          struct error *error)
{
    if (numbers->count == MAX_POINTS)
        return FAIL(error, "too many points; the limit is %d", MAX_POINTS);
    if (!parse_quantity(param, text, &numbers->at[numbers->count], error))
        return false;
    numbers->count++;
    return true;
}

static bool append_text(const struct param *param, const char *text, struct texts *texts,
                        struct error *error)
{
    if (texts->count == MAX_TEXTS)
        return FAIL(error, "too many entries; the limit is %d", MAX_TEXTS);
    if (!parse_text(param, text, texts->at[texts->count], sizeof texts->at[0], error))
        return false;
    texts->count++;
    return true;
}

bool value_parse(const struct param *param, const char *text, void *field, struct error *error)
{
    switch (param->type) {
    case PARAM_NUMBER:
    case PARAM_DURATION:
        return parse_quantity(param, text, field, error);
    case PARAM_INTEGER:
        return parse_integer(param, text, field, error);
    case PARAM_BOOL:
        return parse_bool(text, field, error);
    case PARAM_CHOICE:
        return parse_choice(param, text, field, error);
    case PARAM_TEXT:
        return parse_text(param, text, field, param->size, error);
    case PARAM_NUMBERS:
        return append_number(param, text, field, error);
    case PARAM_TEXTS:
        return append_text(param, text, field, error);
    default:
        return FAIL(error, "this holds other keys, not one value");
    }
}

void value_unset(const struct param *param, void *field)
{
    switch (param->type) {
    case PARAM_NUMBER:
    case PARAM_DURATION:
        *(double *)field = NAN;
        break;
    case PARAM_INTEGER:
    case PARAM_CHOICE:
        *(int *)field = UNSET;
        break;
    case PARAM_TEXT:
        memset(field, 0, param->size);
        break;
    case PARAM_NUMBERS:
        *(struct numbers *)field = (struct numbers){0};
        break;
    case PARAM_TEXTS:
        *(struct texts *)field = (struct texts){0};
        break;
    default:
        break;
    }
}

bool value_is_set(const struct param *param, const void *field)
{
    switch (param->type) {
    case PARAM_NUMBER:
    case PARAM_DURATION:
        return !isnan(*(const double *)field);
    case PARAM_INTEGER:
    case PARAM_CHOICE:
        return *(const int *)field != UNSET;
    case PARAM_TEXT:
        return *(const char *)field;
    case PARAM_NUMBERS:
        return ((const struct numbers *)field)->count;
    case PARAM_TEXTS:
        return ((const struct texts *)field)->count;
    default:
        return true;
    }
}

static void format_quoted(const char *text, struct buffer *out)
{
    buffer_printf(out, "'");
    for (; *text; text++)
        buffer_printf(out, *text == '\'' ? "'%c" : "%c", *text);
    buffer_printf(out, "'");
}

void yaml_format_text(const char *text, struct buffer *out)
{
    size_t length = strlen(text);
    if (length && isalnum((unsigned char)text[0]) && text[length - 1] != ':' &&
        strspn(text, LETTERS_AND_DIGITS "_-./:") == length && strcasecmp(text, "null") != 0)
        buffer_append(out, text, length);
    else
        format_quoted(text, out);
}

/* One point prints bare, as it is usually written. */
static void format_numbers(const struct param *param, const struct numbers *numbers,
                           struct buffer *out)
{
    for (int i = 0; i < numbers->count; i++) {
        buffer_printf(out, "%s", i ? ", " : numbers->count > 1 ? "[" : "");
        format_number(param, numbers->at[i], out);
    }
    buffer_printf(out, "%s", numbers->count > 1 ? "]" : "");
}

/* Always quoted: a colon inside brackets means something else to some YAML readers. */
static void format_texts(const struct texts *texts, struct buffer *out)
{
    for (int i = 0; i < texts->count; i++) {
        buffer_printf(out, "%s", i ? ", " : "[");
        format_quoted(texts->at[i], out);
    }
    buffer_printf(out, "]");
}

void value_format(const struct param *param, const void *field, struct buffer *out)
{
    if (!value_is_set(param, field))
        buffer_printf(out, "null");
    else if (param->type == PARAM_NUMBER || param->type == PARAM_DURATION)
        format_number(param, *(const double *)field, out);
    else if (param->type == PARAM_INTEGER)
        buffer_printf(out, "%d", *(const int *)field);
    else if (param->type == PARAM_BOOL)
        buffer_printf(out, "%s", *(const bool *)field ? "true" : "false");
    else if (param->type == PARAM_CHOICE)
        buffer_printf(out, "%s", param->choices[*(const int *)field]);
    else if (param->type == PARAM_TEXT)
        yaml_format_text(field, out);
    else if (param->type == PARAM_NUMBERS)
        format_numbers(param, field, out);
    else if (param->type == PARAM_TEXTS)
        format_texts(field, out);
}

void param_set_defaults(const struct param *group, void *members)
{
    for (const struct param *row = group->members; row->key; row++) {
        void *field = param_field(row, members);
        if (row->type == PARAM_GROUP) {
            param_set_defaults(row, field);
        } else if (row->type != PARAM_LIST) {
            const char *fallback = param_fallback(group, row);
            struct error error;
            value_unset(row, field);
            if (fallback && !value_parse(row, fallback, field, &error))
                abort(); /* a wrong row, which the first test finds */
        }
    }
}
