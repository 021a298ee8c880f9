/* Cuts a MATLAB script into statements, without comments and continuation marks. */
#pragma once

#include <stdbool.h>

#include "base/buffer.h"

/* With Octave's own words. A header is a keyword that an expression follows. */
#define SCRIPT_HEADERS "if elseif for parfor while switch case function"
#define SCRIPT_CLOSERS                                                                             \
    "end endif endfor endparfor endwhile endswitch endfunction end_try_catch end_unwind_protect"

#define SCRIPT_IN_STRING 127

/* It has a keyword only at its start: "if a b = 1 end" is three statements. */
struct script_statement {
    long line;
    struct buffer text;
    /* For each byte of the text, how many brackets enclose it, up to 100; or SCRIPT_IN_STRING. */
    struct buffer levels;
    /* Its line ends inside a string, or it has a character that is not MATLAB's. */
    bool may_hide_others;
};

struct script_scanner {
    const char *next;
    long line;
    long unclosed_line; /* where a bracket or block comment opens that never closes, or 0 */
};

/* Both start zeroed but for `next`. False at the script's end. The text has no leading blanks. */
bool script_statement_next(struct script_scanner *scanner, struct script_statement *statement);
void script_statement_free(struct script_statement *statement);

static inline int script_level_at(const struct script_statement *statement, const char *byte)
{
    return statement->levels.data[byte - statement->text.data];
}

/* Whether `text` starts with = but not ==, or with one of Octave's forms such as += and .*=,
 * however spaced. */
bool script_is_assignment(const char *text);

/* Past the indices and fields of a(1).b{2}, or past a bracketed list. */
const char *script_skip_selectors(const struct script_statement *statement, const char *text);

/*
 * The first place from `text` on where one of the space-separated functions is used: as a command,
 * a call, a method, a handle, or by name through feval and its kin. NULL if there is none.
 */
const char *script_find_call(const struct script_statement *statement, const char *text,
                             const char *functions);
