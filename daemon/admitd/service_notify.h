/* What systemd is told. Outside a service these do nothing. */
#pragma once

#include "rt/exchange.h"

/* Start from {0}. */
struct service_notify {
    uint64_t last_tick;
    int64_t next_feed, next_extension;
    char status[256];
};

/* Once ticks run and every transport listens. */
void service_notify_ready(struct service_notify *notify, const struct exchange *exchange);

/*
 * Call several times a second. Keeps the status line true and, while ticks run, feeds the watchdog
 * and extends the time-out of a stop.
 */
void service_notify_update(struct service_notify *notify, const struct exchange *exchange);

void service_notify_stopping(void);
