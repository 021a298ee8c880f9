/*
 * Works out what a MATLAB script leaves behind, without executing anything. Plain assignments of
 * arithmetic or text are followed. Any other assignment, and any inside a condition or a loop, puts
 * its variable in doubt. What runs code that is out of sight puts every variable so far in doubt.
 */
#pragma once

#include "admitctl/matlab/blocks.h"
#include "admitctl/matlab/workspace.h"

/* Adds to both, even on failure. `name` is for messages. */
bool script_read(const char *name, const char *utf8, struct script_workspace *workspace,
                 struct script_blocks *blocks, struct error *error);
