#include "admitctl/csv/feed.h"

#include <math.h>
#include <stdio.h>

/* A row this close before a tick, in periods, is meant for it: a script's clock drifts. */
#define ON_THE_TICK 0.01

bool csv_feed_open(struct csv_feed *feed, const char *path, const struct config *config,
                   const struct invocation *call, struct error *error)
{
    feed->config = config;
    feed->answered = -1;
    for (int unit = 0; unit < config->engine.unit_count; unit++)
        port_init(&feed->ports[unit], unit_table(config->engine.units[unit]));
    return input_columns_open(&feed->columns, &feed->log, path, config, call, error);
}

void csv_feed_close(struct csv_feed *feed)
{
    log_file_close(&feed->log);
}

static bool every_column_had_a_value(const struct csv_feed *feed, struct error *error)
{
    for (int unit = 0; unit < feed->config->engine.unit_count; unit++)
        FOR_EACH_BIT (slot, feed->columns.fed[unit] & ~feed->ports[unit].given)
            return FAIL(error, "%s: the column for %s is empty in every row",
                        csv_file_name(feed->log.table),
                        feed->log.channels[feed->columns.channel[unit][slot]].name);
    return true;
}

static bool fetch_row(struct csv_feed *feed, struct error *error)
{
    struct log_file *log = &feed->log;
    enum csv_result result = log_file_next(log, error);
    feed->ended = result == CSV_END;
    feed->row_waits = result == CSV_ROW;
    if (result != CSV_ROW)
        return feed->ended && every_column_had_a_value(feed, error);
    if (log->rows == 1 && log->timing.origin != 0)
        fprintf(stderr, "%s: its first time, %.15g s, counts as 0\n", csv_file_name(log->table),
                log->timing.origin);
    if (log->time <= feed->answered)
        fprintf(stderr,
                "%s:%ld: this row came after its tick was answered, so it acts in the next\n",
                csv_file_name(log->table), csv_line(log->table));
    return true;
}

static bool apply_row(struct csv_feed *feed, struct input_frame *frame, struct error *error)
{
    for (int unit = 0; unit < feed->config->engine.unit_count; unit++) {
        struct unit_frame *inputs = &frame->units[unit];
        struct input_port *port = &feed->ports[unit];
        slot_mask sampled = 0;
        FOR_EACH_BIT (slot, feed->columns.fed[unit]) {
            int channel = feed->columns.channel[unit][slot];
            if (!log_file_value(&feed->log, channel, &inputs->value[slot], error))
                return false;
            sampled |= log_file_has_value(&feed->log, channel) ? BIT(slot) : 0;
        }
        struct port_counts before = port->counts;
        port_write(port, unit_table(feed->config->engine.units[unit]), inputs->value, sampled, 0);
        inputs->commands |= port_commands(&port->counts, &before);
        inputs->given = port->given;
    }
    feed->row_waits = false;
    return true;
}

enum csv_result csv_feed_tick(struct csv_feed *feed, int64_t tick, struct input_frame *frame,
                              struct error *error)
{
    for (int unit = 0; unit < feed->config->engine.unit_count; unit++)
        frame->units[unit].commands = 0;

    const struct log_file *log = &feed->log;
    double period = feed->config->period, now = (double)tick * period;
    bool used_row = false;
    while (!feed->ended) {
        if (!feed->row_waits && !fetch_row(feed, error))
            return CSV_ERROR;
        if (feed->ended || log->time > now + 1e-6 * period + log->timing.rounding)
            break;
        if (!apply_row(feed, frame, error))
            return CSV_ERROR;
        used_row = true;
        /* With no time, a row is a tick. */
        if (isnan(log->time))
            break;
        /* The next row could belong to this tick too, but its writer may be waiting for us. */
        if (log->time >= now - ON_THE_TICK * period && csv_writer_waits(log->table)) {
            feed->answered = now;
            break;
        }
    }
    return used_row || !feed->ended ? CSV_ROW : CSV_END;
}
