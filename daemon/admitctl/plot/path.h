/* A tool's path as a gnuplot script: from above, the side and the front, to one scale. */
#pragma once

#include "admitctl/plot/style.h"
#include "admitctl/plot/trace.h"

/* The trace's series are x, y and z, and then `valid` if it has that. */
#define PATH_VALID 3

/* `title` may be NULL. False if there is no point to draw. */
bool plot_path_script(const struct plot_trace *trace, enum plot_format format, const char *title,
                      struct buffer *script);
