/*
 * Works out the numbers that a MATLAB script leaves behind, without executing anything. Plain
 * assignments of arithmetic are followed. Any other assignment, and any inside a condition or a
 * loop, puts its variable in doubt. All other statements are passed over.
 */
#pragma once

#include "admitctl/matlab/statement.h"
#include "admitctl/matlab/workspace.h"

/* Start from {0}, with the first two fields set if wanted. */
struct script {
    /* Sees each statement that may run, before it takes effect. */
    void (*observe)(struct script *script, const struct script_statement *statement);
    void *context;

    struct script_workspace workspace;
    long depth;           /* of conditions and loops */
    long outer_line;      /* where the outermost of them starts */
    long skipped_depth;   /* of blocks in a function that is only defined */
    long return_line;     /* of a return inside a condition, or 0 */
    long unfollowed_line; /* of the last load, run or eval that may have changed a variable, or 0 */
    bool started, finished;
};

/* `name` is for messages. The caller clears the workspace afterwards, even on failure. */
bool script_read(struct script *script, const char *name, const char *utf8, struct error *error);

/* Whether `text` starts with one of the space-separated `words`, as a whole name. */
bool script_starts_with(const char *text, const char *words);
