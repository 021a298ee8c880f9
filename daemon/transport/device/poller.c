#include "transport/device/poller.h"

#include <stdlib.h>

#include "base/futex.h"
#include "base/memory.h"
#include "base/thread.h"
#include "config/device_kinds.h"
#include "rt/realtime.h"
#include "transport/device/session.h"

/* The first retry comes at once, so that one late reply costs only its time-out. */
#define SHORTEST_BACK_OFF_NS (10 * NS_PER_MS)
#define LONGEST_BACK_OFF_NS NS_PER_S
#define LAST_WRITE_PATIENCE_NS (500 * NS_PER_MS)
#define LAST_WRITE_RETRY_NS (50 * NS_PER_MS)
#define OUTAGE_QUIET_NS (5 * NS_PER_S)

struct outage_log {
    int64_t began_at; /* 0 while all is well */
    uint64_t told;    /* bit per enum device_outcome that has had its line in this outage */
    bool has_new_cause;
    int64_t quiet_until;
    long untold; /* outages that ended before they could have a line */
    struct error last_cause;
};

struct device_poller {
    const struct device_config *config;
    pthread_t thread;
    _Atomic uint32_t stopping;
    struct device_session session;
    struct outage_log outage;
};

struct device_pollers {
    int count;
    struct device_poller at[];
};

static void log_failure(struct device_poller *poller, enum device_outcome outcome,
                        const struct error *cause)
{
    struct outage_log *outage = &poller->outage;
    int64_t now = clock_now();
    if (!outage->began_at)
        outage->began_at = now;
    /* An alarm's cause can change while it lasts, as from a protective stop to a pause. */
    if (outcome == DEVICE_ALARM && strcmp(cause->text, outage->last_cause.text) != 0)
        outage->has_new_cause = true;
    outage->last_cause = *cause;
    if (((outage->told & BIT(outcome)) && !outage->has_new_cause) || now < outage->quiet_until)
        return;
    log_message(LEVEL_WARNING, "device %s (%s) is failing: %s", poller->config->name,
                poller->config->address, cause->text);
    outage->told |= BIT(outcome);
    outage->has_new_cause = false;
    outage->quiet_until = now + OUTAGE_QUIET_NS;
}

static void log_success(struct device_poller *poller)
{
    struct outage_log *outage = &poller->outage;
    int64_t now = clock_now();
    if (outage->told)
        log_message(LEVEL_NOTICE, "device %s works again, after %.3f s", poller->config->name,
                    to_seconds(now - outage->began_at));
    else if (outage->began_at)
        outage->untold++;
    outage->began_at = 0;
    outage->told = 0;

    if (outage->untold && now >= outage->quiet_until) {
        log_message(LEVEL_WARNING, "device %s has failed and recovered %ld more %s, last: %s",
                    poller->config->name, outage->untold, outage->untold == 1 ? "time" : "times",
                    outage->last_cause.text);
        *outage = (struct outage_log){.quiet_until = now + OUTAGE_QUIET_NS};
    }
}

/* False once it is time to stop. */
static bool rest_until(struct device_poller *poller, int64_t time)
{
    while (!atomic_load(&poller->stopping) && clock_now() < time)
        futex_wait(&poller->stopping, 0, time);
    return !atomic_load(&poller->stopping);
}

static int64_t longer_back_off(int64_t back_off)
{
    int64_t doubled = back_off ? 2 * back_off : SHORTEST_BACK_OFF_NS;
    return doubled < LONGEST_BACK_OFF_NS ? doubled : LONGEST_BACK_OFF_NS;
}

static void poll_until_stopped(struct device_poller *poller)
{
    int64_t period = to_ns(poller->config->period), start = clock_now(), back_off = 0;
    for (int64_t next = start; rest_until(poller, next);) {
        struct error cause;
        enum device_outcome outcome = device_session_poll(&poller->session, &cause);
        if (outcome == DEVICE_DONE)
            log_success(poller);
        else if (outcome != DEVICE_NO_NEWS && !atomic_load(&poller->stopping))
            log_failure(poller, outcome, &cause);

        /* Deadlines that have passed are skipped, never made up for in a burst. */
        int64_t now = clock_now();
        next = outcome == DEVICE_LOST           ? now + back_off
               : device_streams(poller->config) ? now
                                                : now + period - (now - start) % period;
        back_off = outcome == DEVICE_LOST ? longer_back_off(back_off) : 0;
    }
}

static void deliver_rest(struct device_poller *poller)
{
    struct error cause;
    while (device_writer_owes_rest(&poller->session.writer)) {
        device_session_poll(&poller->session, &cause);
        if (poller->session.writer.delivered_rest)
            return;
        if (atomic_load(&poller->session.writer.is_cut)) {
            log_message(LEVEL_ERROR, "device %s has not confirmed the last setpoints, at rest",
                        poller->config->name);
            return;
        }
        sleep_for(LAST_WRITE_RETRY_NS);
    }
}

static void *run_poller(void *poller)
{
    poll_until_stopped(poller);
    deliver_rest(poller);
    return NULL;
}

static bool start_poller(struct device_poller *poller, struct exchange *exchange, int index,
                         struct error *error)
{
    poller->config = config_device(exchange->config, index);
    if (!device_session_open(&poller->session, exchange, index, device_driver_of(poller->config),
                             error))
        return false;
    if (thread_start(&poller->thread, "device", run_poller, poller, error))
        return true;
    device_session_close(&poller->session);
    return false;
}

/* A stream's readings are as urgent as the tick, so its thread follows the tick into real time. */
static bool raise_priority(const struct device_poller *poller, const struct exchange *exchange,
                           struct error *error)
{
    const struct realtime_config *realtime = &exchange->config->realtime;
    bool follows = device_streams(poller->config) && atomic_load(&exchange->is_realtime);
    int priority = given_or(poller->config->priority, follows ? realtime->priority - 1 : 0);
    if (priority == 0 || realtime_set_priority(poller->thread, priority, error))
        return true;
    error_prefix(error, "devices/%s/priority: ", poller->config->name);
    if (!realtime->required)
        log_message(LEVEL_WARNING, "%s", error->text);
    return !realtime->required;
}

struct device_pollers *device_pollers_start(struct exchange *exchange, struct error *error)
{
    int count = exchange->config->devices.count;
    struct device_pollers *pollers = allocate(1, sizeof *pollers + count * sizeof *pollers->at);
    for (; pollers->count < count; pollers->count++) {
        struct device_poller *poller = &pollers->at[pollers->count];
        if (!start_poller(poller, exchange, pollers->count, error)) {
            error_prefix(error, "device %s: ", poller->config->name);
            device_pollers_stop(pollers);
            return NULL;
        }
    }
    for (int i = 0; i < count; i++) {
        if (!raise_priority(&pollers->at[i], exchange, error)) {
            device_pollers_stop(pollers);
            return NULL;
        }
    }
    return pollers;
}

static void end_poller(struct device_poller *poller, int64_t give_up)
{
    int64_t patience = give_up - clock_now();
    if (patience <= 0 || !thread_join_within(poller->thread, to_seconds(patience))) {
        device_session_cut(&poller->session);
        pthread_join(poller->thread, NULL);
    }
    device_session_close(&poller->session);
}

void device_pollers_stop(struct device_pollers *pollers)
{
    if (!pollers)
        return;
    for (int i = 0; i < pollers->count; i++) {
        atomic_store(&pollers->at[i].stopping, 1);
        futex_wake_all(&pollers->at[i].stopping);
    }
    /* Readers first. On a shared link, a request that is cut short would spoil the last write. */
    int64_t now = clock_now();
    for (int i = 0; i < pollers->count; i++) {
        const struct device_config *config = pollers->at[i].config;
        bool may_share = devices_share_link(config, config);
        if (!config->writes.count)
            end_poller(&pollers->at[i], now + (may_share ? LAST_WRITE_PATIENCE_NS / 2 : 0));
    }
    for (int i = 0; i < pollers->count; i++)
        if (pollers->at[i].config->writes.count)
            end_poller(&pollers->at[i], now + LAST_WRITE_PATIENCE_NS);
    free(pollers);
}
