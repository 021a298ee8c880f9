/* Which statements of a script run: always, only perhaps, or only if a function is called. */
#pragma once

#include "admitctl/matlab/statement.h"

/* Start from {0}. */
struct script_flow {
    long depth, outer_line; /* of conditions and loops, and where the outermost starts */
    long function_depth, function_line; /* the same inside a function that is only defined */
    long open_dos;                      /* Octave's do ... until */
    long return_line;                   /* of a return that may or may not be reached, or 0 */
    bool started, has_returned;
    bool is_function_file, has_left_main; /* the first function's body is read as the script */
    const char *confusion; /* why the last statement leaves nothing certain, or NULL */
};

/* Takes in the next statement. False if it cannot run. */
bool script_flow_follow(struct script_flow *flow, const struct script_statement *statement);
