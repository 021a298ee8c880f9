/* CSV with a time column and one row a tick, with digits enough to read back the same bits. */
#pragma once

#include <stdio.h>

#include "admitctl/signal_list.h"

struct trace_writer;

/* Writes the header. The list must outlive the writer. */
struct trace_writer *trace_writer_open(FILE *out, const struct config *config,
                                       const struct signal_list *list);
/* `values` has one for each signal of the list. False once the output has failed. */
bool trace_writer_row(struct trace_writer *writer, double time, const double *values);
void trace_writer_close(struct trace_writer *writer);
