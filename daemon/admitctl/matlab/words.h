/* The names and the lists within one MATLAB statement. */
#pragma once

#include <stdbool.h>
#include <string.h>

#include "base/expression.h"

#define SCRIPT_BLANKS " \t"

struct script_name {
    char text[EXPRESSION_MAX_NAME + 1]; /* with its fields; empty if there is no name */
    const char *end;                    /* in the statement, past any blanks */
};

static inline const char *skip_blanks(const char *text)
{
    return text + strspn(text, SCRIPT_BLANKS);
}

struct script_name script_read_name(const char *text);

/* Whether `text` starts with one of the space-separated `words`, as a whole name. */
bool script_starts_with(const char *text, const char *words);

/* Whether a value can end in this character, so that an apostrophe after it transposes. */
bool script_ends_value(char c);

/* Where an item of a list ends: at one of `stops` outside strings and brackets, or at the end. */
const char *script_item_end(const char *item, const char *stops);

/* Without the blanks around it. For the caller to free. */
char *script_copy_trimmed(const char *start, const char *end);

/* f(a, 'b'), f(b = a) and the command f b a, each as a list of expressions. */
struct script_call {
    int count;
    char **arguments;
    bool is_whole; /* false if the list does not close, or holds something like pairs{:} */
};

/* `rest` is what follows the function's name. */
struct script_call script_call_read(const char *rest);
void script_call_free(struct script_call *call);
