#include "admitctl/trace_writer.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"
#include "config/paths.h"

struct trace_writer {
    FILE *out;
    int count;
    /* Formatting is the slow part, and most signals seldom change. */
    struct cell {
        double value;
        struct number_text text;
    } * cells;
};

struct trace_writer *trace_writer_open(FILE *out, const struct config *config,
                                       const struct signal_list *list)
{
    struct trace_writer *writer = allocate(1, sizeof *writer);
    *writer = (struct trace_writer){out, list->count, allocate(list->count, sizeof(struct cell))};
    fputs("time", out);
    for (int i = 0; i < list->count; i++) {
        fprintf(out, ",%s", signal_path(config, list->signals[i]).text);
        writer->cells[i].text = number_format(0);
    }
    fputc('\n', out);
    return writer;
}

bool trace_writer_row(struct trace_writer *writer, double time, const double *values)
{
    fputs_unlocked(number_format(time).text, writer->out);
    for (int i = 0; i < writer->count; i++) {
        struct cell *cell = &writer->cells[i];
        if (cell->value != values[i])
            *cell = (struct cell){values[i], number_format(values[i] + 0.0)};
        fputc_unlocked(',', writer->out);
        fputs_unlocked(cell->text.text, writer->out);
    }
    fputc_unlocked('\n', writer->out);
    return !ferror_unlocked(writer->out);
}

void trace_writer_close(struct trace_writer *writer)
{
    if (writer)
        free(writer->cells);
    free(writer);
}
