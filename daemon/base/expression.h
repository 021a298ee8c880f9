/*
 * Arithmetic as MATLAB scripts write it: + - * / ^ and their dotted forms, parentheses, signs,
 * decimal numbers, pi, Inf, realmax, and a few functions of one argument such as deg2rad.
 */
#pragma once

#include <stddef.h>

#include "base/error.h"

#define EXPRESSION_MAX_DEPTH 64
#define EXPRESSION_MAX_NAME 255
/* What follows the name in that error. */
#define EXPRESSION_UNKNOWN_NAME " is not a known name"

enum variable_status {
    VARIABLE_FOUND,
    VARIABLE_ABSENT,
    VARIABLE_UNUSABLE, /* it exists but has no known value; the error says why */
};

/* Variables hide pi and the functions, as in MATLAB. */
struct expression_scope {
    enum variable_status (*look_up)(const char *name, void *context, double *value,
                                    struct error *error);
    void *context;
};

/*
 * The result is real, and finite unless Inf or an infinite variable goes into it: an overflow is an
 * error. `scope` may be NULL.
 */
bool expression_evaluate(const char *text, const struct expression_scope *scope, double *value,
                         struct error *error);

/* The length of the name that starts `text`, with its fields as in "fin.rate"; 0 if none does. */
size_t expression_name_length(const char *text);
