/* The text that a MATLAB expression gives: a block's path, or a number on its way to a block. */
#pragma once

#include "admitctl/matlab/workspace.h"
#include "base/buffer.h"

/* Whether it is a string, a variable that holds one, a [list], or a formatted number. */
bool script_is_text(const struct script_workspace *workspace, const char *expression);

/* Appends the text. A number is rounded as num2str, mat2str or sprintf would round it. */
bool script_text(struct script_workspace *workspace, const char *expression, struct buffer *text,
                 struct error *error);
