#include "admitd/service_notify.h"

#include <stdio.h>
#include <systemd/sd-daemon.h>

#define FEEDS_PER_TIMEOUT 4
#define EXTENSION_INTERVAL_NS (250 * NS_PER_MS)

static void update_status(struct service_notify *notify, const struct exchange *exchange)
{
    struct board_view view;
    int counts[STATE_COUNT] = {0};
    view_init(&view, &exchange->board);
    view_read_outputs(&view, ALL_UNITS);
    for (int i = 0; i < exchange->config->engine.unit_count; i++)
        counts[(int)view_status(&view, i)->state]++;
    view_free(&view);

    struct buffer status = {0};
    for (int state = 0; state < STATE_COUNT; state++)
        if (counts[state])
            buffer_printf(&status, "%s %d %s", status.size ? "," : "Axes:", counts[state],
                          state_names[state]);
    buffer_printf(&status, "%s%s", atomic_load(&exchange->is_realtime) ? "" : "; not real-time",
                  atomic_load(&exchange->reload_refused) ? "; the last reload was refused" : "");
    if (strcmp(status.data, notify->status) != 0) {
        snprintf(notify->status, sizeof notify->status, "%s", status.data);
        sd_notifyf(0, "STATUS=%s", status.data);
    }
    buffer_free(&status);
}

void service_notify_ready(struct service_notify *notify, const struct exchange *exchange)
{
    update_status(notify, exchange);
    sd_notify(0, "READY=1");
}

static void feed_watchdog(struct service_notify *notify)
{
    uint64_t timeout_us = 0;
    if (clock_now() < notify->next_feed || sd_watchdog_enabled(0, &timeout_us) <= 0)
        return;
    sd_notify(0, "WATCHDOG=1");
    notify->next_feed = clock_now() + (int64_t)timeout_us * NS_PER_US / FEEDS_PER_TIMEOUT;
}

/* A ramp has no fixed bound, and being killed in the middle of one is no controlled stop. */
static void extend_stop(struct service_notify *notify, const struct exchange *exchange)
{
    if (!atomic_load(&exchange->shutdown) || atomic_load(&exchange->at_rest) ||
        clock_now() < notify->next_extension)
        return;
    sd_notify(0, "EXTEND_TIMEOUT_USEC=30000000");
    notify->next_extension = clock_now() + EXTENSION_INTERVAL_NS;
}

void service_notify_update(struct service_notify *notify, const struct exchange *exchange)
{
    update_status(notify, exchange);
    uint64_t tick = board_tick(&exchange->board);
    if (tick == notify->last_tick)
        return;
    notify->last_tick = tick;
    feed_watchdog(notify);
    extend_stop(notify, exchange);
}

void service_notify_stopping(void)
{
    sd_notify(0, "STOPPING=1");
}
