#include "admitd/service_notify.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "model/numeric.h"

#define FEEDS_PER_TIMEOUT 4
#define EXTENSION_INTERVAL_NS (250 * NS_PER_MS)

/* As sd_notify, whose library and its dependencies would lock 3.4 MiB of memory. */
static void tell_systemd(const char *news)
{
    const char *path = getenv("NOTIFY_SOCKET");
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = path ? strlen(path) : 0;
    if (length == 0 || length > sizeof address.sun_path)
        return;
    memcpy(address.sun_path, path, length);
    if (path[0] == '@')
        address.sun_path[0] = '\0';
    int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return;
    sendto(fd, news, strlen(news), MSG_NOSIGNAL, (const struct sockaddr *)&address,
           offsetof(struct sockaddr_un, sun_path) + length);
    close(fd);
}

/* In microseconds; 0 if there is none, or it is meant for another process. */
static int64_t watchdog_timeout(void)
{
    const char *timeout = getenv("WATCHDOG_USEC"), *process = getenv("WATCHDOG_PID");
    bool is_ours = timeout && (!process || strtol(process, NULL, 10) == getpid());
    return is_ours ? strtoll(timeout, NULL, 10) : 0;
}

/* As in "Axes: 2 running, 1 idle". */
static void count_states(const struct board_view *view, struct unit_span span, struct buffer *out)
{
    int counts[STATE_COUNT] = {0};
    for (int i = span.first; i < span.first + span.count; i++)
        counts[(int)view_status(view, i)->state]++;
    const char *plural = span.kind->list.key, *separator = ":";
    buffer_printf(out, "%c%s", toupper((unsigned char)plural[0]), plural + 1);
    for (int state = 0; state < STATE_COUNT; state++) {
        if (counts[state]) {
            buffer_printf(out, "%s %d %s", separator, counts[state], state_names[state]);
            separator = ",";
        }
    }
}

static void update_status(struct service_notify *notify, const struct exchange *exchange)
{
    const struct engine_config *engine = &exchange->config->engine;
    struct board_view view;
    struct buffer status = {0};
    view_init(&view, &exchange->board);
    view_read_outputs(&view, ALL_UNITS);
    for (int i = 0; i < engine->kind_count; i++) {
        if (engine->kinds[i].count) {
            buffer_printf(&status, "%s", status.size ? "; " : "STATUS=");
            count_states(&view, engine->kinds[i], &status);
        }
    }
    view_free(&view);
    buffer_printf(&status, "%s%s", atomic_load(&exchange->is_realtime) ? "" : "; not real-time",
                  atomic_load(&exchange->reload_refused) ? "; the last reload was refused" : "");
    if (strcmp(status.data, notify->status) != 0) {
        snprintf(notify->status, sizeof notify->status, "%s", status.data);
        tell_systemd(status.data);
    }
    buffer_free(&status);
}

void service_notify_ready(struct service_notify *notify, const struct exchange *exchange)
{
    update_status(notify, exchange);
    tell_systemd("READY=1");
}

static void feed_watchdog(struct service_notify *notify)
{
    int64_t timeout_us = watchdog_timeout();
    if (timeout_us <= 0 || clock_now() < notify->next_feed)
        return;
    tell_systemd("WATCHDOG=1");
    notify->next_feed =
        clock_now() + to_ns(lesser((double)timeout_us * 1e-6 / FEEDS_PER_TIMEOUT, LARGEST));
}

/* A ramp has no fixed bound, and being killed in the middle of one is no controlled stop. */
static void extend_stop(struct service_notify *notify, const struct exchange *exchange)
{
    if (!atomic_load(&exchange->shutdown) || atomic_load(&exchange->at_rest) ||
        clock_now() < notify->next_extension)
        return;
    tell_systemd("EXTEND_TIMEOUT_USEC=30000000");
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
    tell_systemd("STOPPING=1");
}
