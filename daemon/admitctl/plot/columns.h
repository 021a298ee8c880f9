/* Which columns of a CSV get plotted. */
#pragma once

#include "admitctl/command.h"
#include "admitctl/plot/trace.h"

/* Opens the CSV and gives the trace its time column and series, from --signals or by default. */
struct csv_reader *plot_columns_open(struct plot_trace *trace, const struct invocation *call,
                                     struct error *error);
