#include "base/expression.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/encoding.h"

#define DIGITS "0123456789"

struct parser {
    const char *next;
    const struct expression_scope *scope;
    int depth;
    bool met_infinity;
    struct error *error;
};

/* Both are grouped as MATLAB groups them, which decides the last bit. */
static double to_radians(double degrees)
{
    return (M_PI / 180) * degrees;
}

static double to_degrees(double radians)
{
    return (180 / M_PI) * radians;
}

static const struct function {
    const char *name;
    double (*apply)(double);
} functions[] = {
    {"deg2rad", to_radians},
    {"rad2deg", to_degrees},
    {"sqrt", sqrt},
    {"abs", fabs},
    {"exp", exp},
    {"log", log},
    {"log10", log10},
    {"sin", sin},
    {"cos", cos},
    {"tan", tan},
    {"asin", asin},
    {"acos", acos},
    {"atan", atan},
};

static const struct constant {
    const char *name;
    double value;
} constants[] = {
    {"pi", M_PI}, {"Inf", INFINITY}, {"inf", INFINITY},
    {"NaN", NAN}, {"nan", NAN},      {"realmax", DBL_MAX},
};

static bool parse_sum(struct parser *parser, double *value);

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

size_t expression_name_length(const char *text)
{
    if (!is_letter(text[0]))
        return 0;
    const char *end = text;
    while (is_letter(*end) || isdigit((unsigned char)*end) || *end == '_' ||
           (*end == '.' && is_letter(end[1])))
        end++;
    return end - text;
}

static char peek(struct parser *parser)
{
    parser->next += strspn(parser->next, " \t\n");
    return *parser->next;
}

static bool accept_symbol(struct parser *parser, char symbol)
{
    /* On scalars .* ./ and .^ are the plain operators. */
    int dot = peek(parser) == '.' && strchr("*/^", symbol);
    if (parser->next[dot] != symbol)
        return false;
    parser->next += dot + 1;
    return true;
}

static bool expected(struct parser *parser, const char *what)
{
    if (!peek(parser))
        return FAIL(parser->error, "expected %s at the end", what);
    const char *rest = parser->next;
    bool decimal_comma = rest[0] == ',' && isdigit((unsigned char)rest[1]);
    return FAIL(parser->error, "expected %s at \"%.*s\"%s", what, text_excerpt_length(rest, 20),
                rest, decimal_comma ? "; the decimal mark is a point" : "");
}

static bool check_finite(struct parser *parser, double value, const char *what)
{
    return isfinite(value) || (isinf(value) && parser->met_infinity) ||
           FAIL(parser->error, "%s is not a finite real number", what);
}

/* strtod alone would also take hexadecimal, and does not know MATLAB's 1d3. */
static bool parse_number(struct parser *parser, double *value)
{
    const char *start = parser->next;
    size_t whole = strspn(start, DIGITS);
    size_t fraction = start[whole] == '.' ? strspn(start + whole + 1, DIGITS) : 0;
    if (!whole && !fraction)
        return expected(parser, "a number");
    size_t mantissa = whole + (start[whole] == '.') + fraction, length = mantissa;
    if (start[mantissa] && strchr("eEdD", start[mantissa])) {
        size_t sign = start[mantissa + 1] == '+' || start[mantissa + 1] == '-';
        size_t exponent = strspn(start + mantissa + 1 + sign, DIGITS);
        length += exponent ? 1 + sign + exponent : 0;
    }
    char text[400];
    if (length >= sizeof text)
        return FAIL(parser->error, "the number %.20s... has too many digits", start);
    memcpy(text, start, length);
    text[mantissa] = 'e';
    text[length] = '\0';
    *value = strtod(text, NULL);
    parser->next += length;
    return check_finite(parser, *value, text);
}

/* What follows an opening parenthesis. */
static bool parse_group(struct parser *parser, double *value)
{
    if (++parser->depth > EXPRESSION_MAX_DEPTH)
        return FAIL(parser->error, "parentheses are nested more than %d deep",
                    EXPRESSION_MAX_DEPTH);
    if (!parse_sum(parser, value))
        return false;
    parser->depth--;
    return accept_symbol(parser, ')') || expected(parser, "\")\"");
}

static bool parse_built_in(struct parser *parser, const char *name, double *value)
{
    for (int i = 0; i < COUNT_OF(constants); i++) {
        if (!strcmp(name, constants[i].name)) {
            *value = constants[i].value;
            return true;
        }
    }
    bool called = accept_symbol(parser, '(');
    for (int i = 0; i < COUNT_OF(functions); i++) {
        if (strcmp(name, functions[i].name) != 0)
            continue;
        if (!called)
            return expected(parser, "\"(\"");
        if (!parse_group(parser, value))
            return false;
        *value = functions[i].apply(*value);
        return check_finite(parser, *value, "the function's result");
    }
    return FAIL(parser->error, "%s%s", name,
                called ? " is not a known function" : EXPRESSION_UNKNOWN_NAME);
}

static bool parse_name(struct parser *parser, size_t length, double *value)
{
    char name[EXPRESSION_MAX_NAME + 1];
    if (length > EXPRESSION_MAX_NAME)
        return FAIL(parser->error, "the name %.20s... is too long", parser->next);
    memcpy(name, parser->next, length);
    name[length] = '\0';
    parser->next += length;

    const struct expression_scope *scope = parser->scope;
    enum variable_status status =
        scope ? scope->look_up(name, scope->context, value, parser->error) : VARIABLE_ABSENT;
    if (status == VARIABLE_ABSENT ? !parse_built_in(parser, name, value) : status != VARIABLE_FOUND)
        return false;
    parser->met_infinity |= isinf(*value) != 0;
    return check_finite(parser, *value, name);
}

static bool parse_operand(struct parser *parser, double *value)
{
    if (accept_symbol(parser, '('))
        return parse_group(parser, value);
    size_t length = expression_name_length(parser->next);
    return length ? parse_name(parser, length, value) : parse_number(parser, value);
}

static double parse_signs(struct parser *parser)
{
    double sign = 1;
    for (; peek(parser) == '+' || *parser->next == '-'; parser->next++)
        sign = *parser->next == '-' ? -sign : sign;
    return sign;
}

/* Powers group from the left and bind tighter than a sign: -2^3^2 is -((2^3)^2). */
static bool parse_power(struct parser *parser, double *value)
{
    double sign = parse_signs(parser);
    if (!parse_operand(parser, value))
        return false;
    bool signed_exponent = false;
    while (accept_symbol(parser, '^')) {
        if (signed_exponent)
            return FAIL(parser->error, "a^-b^c can be read in two ways; add parentheses");
        signed_exponent = peek(parser) == '-' || *parser->next == '+';
        double exponent, exponent_sign = parse_signs(parser);
        if (!parse_operand(parser, &exponent))
            return false;
        /* pow alone would give a real root of -Inf. */
        bool is_complex = *value < 0 && exponent != floor(exponent);
        *value = is_complex ? (double)NAN : pow(*value, exponent_sign * exponent);
        if (!check_finite(parser, *value, "the power"))
            return false;
    }
    *value *= sign;
    return true;
}

static bool parse_product(struct parser *parser, double *value)
{
    if (!parse_power(parser, value))
        return false;
    for (bool times; (times = accept_symbol(parser, '*')) || accept_symbol(parser, '/');) {
        double factor;
        if (!parse_power(parser, &factor))
            return false;
        if (!times && factor == 0)
            return FAIL(parser->error, "division by zero");
        *value = times ? *value * factor : *value / factor;
        if (!check_finite(parser, *value, "the product"))
            return false;
    }
    return true;
}

static bool parse_sum(struct parser *parser, double *value)
{
    if (!parse_product(parser, value))
        return false;
    for (bool plus; (plus = accept_symbol(parser, '+')) || accept_symbol(parser, '-');) {
        double term;
        if (!parse_product(parser, &term))
            return false;
        *value = plus ? *value + term : *value - term;
    }
    return check_finite(parser, *value, "the sum");
}

bool expression_evaluate(const char *text, const struct expression_scope *scope, double *value,
                         struct error *error)
{
    struct parser parser = {.next = text, .scope = scope, .error = error};
    double result;
    if (!parse_sum(&parser, &result))
        return false;
    if (peek(&parser))
        return expected(&parser, "an operator");
    *value = result;
    return true;
}
