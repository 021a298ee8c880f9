/* Which columns of a CSV get plotted. */
#pragma once

#include "admitctl/command.h"
#include "admitctl/plot/trace.h"

/* Opens the log and gives the trace its series, from --signals or by default. */
bool plot_columns_open(struct plot_trace *trace, struct log_file *log,
                       const struct invocation *call, struct error *error);
