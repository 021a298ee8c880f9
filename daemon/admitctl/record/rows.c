#include "admitctl/record/rows.h"

#include <stdlib.h>

#include "base/memory.h"

bool record_rows_choose(struct record_rows *rows, const struct config *config,
                        const struct invocation *call, struct error *error)
{
    struct signal_list *list = &rows->list;
    if (!signal_list_choose(list, config, call, true, error))
        return false;
    if (option_value(call, "tick")) {
        list->signals = reallocate(list->signals, (size_t)list->count + 1, sizeof *list->signals);
        list->signals[list->count++] = (struct signal_ref){0, SLOT_TICK};
    }
    rows->period = config->period;
    rows->values = allocate(list->count, sizeof *rows->values);
    return true;
}

bool record_rows_add(struct record_rows *rows, const struct trace_clock *clock,
                     const struct config *config, const double *signals, struct error *error)
{
    if (rows->count++ == 0)
        rows->first = *clock;
    else
        rows->dropped += clock->tick - rows->last.tick - 1;
    rows->last = *clock;
    rows->time = (double)(clock->tick - rows->first.tick) * rows->period;

    for (int i = 0; i < rows->list.count; i++) {
        struct signal_ref signal = rows->list.signals[i];
        rows->values[i] = signal.slot == SLOT_TICK ? (double)clock->tick
                                                   : signals[signal_index(&config->engine, signal)];
    }
    return !rows->csv || trace_writer_row(rows->csv, rows->time, rows->values) ||
           FAIL(error, "cannot write the output: %m");
}

void record_rows_describe(const struct record_rows *rows, struct buffer *out)
{
    buffer_printf(out, "%ju ticks (%g s), %ju dropped", (uintmax_t)rows->count,
                  (double)(rows->count + rows->dropped) * rows->period, (uintmax_t)rows->dropped);
    if (rows->last.missed != rows->first.missed)
        buffer_printf(out, "; the daemon woke too late for %ju more, which never ran",
                      (uintmax_t)(rows->last.missed - rows->first.missed));
}

void record_rows_free(struct record_rows *rows)
{
    trace_writer_close(rows->csv);
    signal_list_free(&rows->list);
    free(rows->values);
}
