/* Cuts a MATLAB script into statements, without comments and continuation marks. */
#pragma once

#include <stdbool.h>

#include "base/buffer.h"

struct script_statement {
    long line;
    struct buffer text;
    /* For each byte of the text, how many brackets and strings enclose it, up to 100. */
    struct buffer levels;
};

struct script_scanner {
    const char *next;
    long line;
    long unclosed_line; /* where a bracket or block comment opens that never closes, or 0 */
};

/* Both start zeroed but for `next`. False at the end of the script. The text has no leading blanks.
 */
bool script_statement_next(struct script_scanner *scanner, struct script_statement *statement);
void script_statement_free(struct script_statement *statement);

static inline int script_level_at(const struct script_statement *statement, const char *byte)
{
    return statement->levels.data[byte - statement->text.data];
}
