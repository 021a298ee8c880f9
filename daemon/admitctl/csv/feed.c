#include "admitctl/csv/feed.h"

#include <float.h>
#include <stdio.h>

bool csv_feed_open(struct csv_feed *feed, const char *path, const struct config *config,
                   const struct invocation *call, struct error *error)
{
    feed->config = config;
    for (int axis = 0; axis < config->engine.axis_count; axis++)
        port_init(&feed->ports[axis]);
    feed->reader = input_columns_open(&feed->columns, path, config, call, error);
    return feed->reader;
}

void csv_feed_close(struct csv_feed *feed)
{
    if (feed->reader)
        csv_close(feed->reader);
}

static bool read_time(struct csv_feed *feed, struct error *error)
{
    const char *file = csv_file_name(feed->reader);
    double time;
    if (!csv_number(feed->reader, feed->columns.time, &time, error))
        return false;
    if (!isfinite(time))
        return FAIL(error, "%s:%ld: the time is not finite", file, csv_line(feed->reader));
    if (feed->rows > 0 && time < feed->time)
        return FAIL(error, "%s:%ld: the time goes back, from %.15g to %.15g; sort the rows", file,
                    csv_line(feed->reader), feed->time, time);
    if (feed->rows == 0 && time != 0)
        fprintf(stderr, "%s: its first time, %.15g, counts as 0\n", file, time);
    if (feed->rows == 0)
        feed->first_time = time;
    feed->time = time;
    return true;
}

static bool fetch_row(struct csv_feed *feed, struct error *error)
{
    enum csv_result result = csv_next_row(feed->reader, error);
    feed->ended = result == CSV_END;
    if (feed->ended && feed->rows == 0)
        return FAIL(error, "%s: there are no rows below the header", csv_file_name(feed->reader));
    if (result != CSV_ROW)
        return feed->ended;
    feed->row_waits = feed->columns.time < 0 || read_time(feed, error);
    feed->rows++;
    return feed->row_waits;
}

/* The slack covers a time stamp's rounding, which for seconds since 1970 is 0.2 us. */
static bool row_is_due(const struct csv_feed *feed, int64_t tick)
{
    if (feed->columns.time < 0)
        return feed->rows <= tick + 1;
    double tick_length = feed->config->period * feed->columns.time_units_per_second;
    double slack = 1e-6 * tick_length + 2 * DBL_EPSILON * fabs(feed->time);
    return feed->time - feed->first_time <= (double)tick * tick_length + slack;
}

static bool apply_row(struct csv_feed *feed, struct input_frame *frame, struct error *error)
{
    for (int axis = 0; axis < feed->config->engine.axis_count; axis++) {
        struct axis_frame *inputs = &frame->axes[axis];
        struct input_port *port = &feed->ports[axis];
        uint32_t fed = feed->columns.fed[axis];
        FOR_EACH_BIT (slot, fed)
            if (!csv_number(feed->reader, feed->columns.column[axis][slot], &inputs->value[slot],
                            error))
                return false;

        struct port_counts before = port->counts;
        port_write(port, inputs->value, fed, false);
        inputs->events |= port_commands(&port->counts, &before);
        inputs->given = fed;
    }
    feed->row_waits = false;
    return true;
}

enum csv_result csv_feed_tick(struct csv_feed *feed, int64_t tick, struct input_frame *frame,
                              struct error *error)
{
    for (int axis = 0; axis < feed->config->engine.axis_count; axis++)
        frame->axes[axis].events = 0;

    bool used_row = false;
    while (!feed->ended) {
        if (!feed->row_waits && !fetch_row(feed, error))
            return CSV_ERROR;
        if (feed->ended || !row_is_due(feed, tick))
            break;
        if (!apply_row(feed, frame, error))
            return CSV_ERROR;
        used_row = true;
        /* Looking ahead would make a tick wait for the next line of a pipe. */
        if (feed->columns.time < 0)
            break;
    }
    return used_row || !feed->ended ? CSV_ROW : CSV_END;
}
