/* A trace as a gnuplot script that writes the picture to its stdout. */
#pragma once

#include "admitctl/plot/style.h"
#include "admitctl/plot/trace.h"

/* `title` may be NULL. No text from outside can be taken for a command. */
void plot_script(const struct plot_trace *trace, enum plot_format format, const char *title,
                 struct buffer *script);
