/* The calls of a client's loop. They never allocate. */
#include <math.h>
#include <poll.h>
#include <sched.h>

#include "client/session.h"

/* A daemon that is killed cannot say so, so its socket is looked at when ticks stay away. */
#define QUIET_NS (20 * NS_PER_MS)
#define LONGEST_TIMEOUT 1e9
#define HEARTBEAT_WRAP 65536

static double as_double(uint64_t word)
{
    double value;
    memcpy(&value, &word, sizeof value);
    return value;
}

static uint64_t *staged_value(const struct admit *client, uint32_t unit, uint32_t slot)
{
    return session_record(client, unit) + SHM_RECORD_VALUES + slot;
}

static void stage(struct admit *client, uint32_t unit, uint32_t slot, double value)
{
    memcpy(staged_value(client, unit, slot), &value, sizeof value);
    session_record(client,
                   unit)[shm_given_word(shm_unit_at(client->header, unit)->input_count, slot)] |=
        BIT(slot % 64);
}

static bool is_handle(const struct admit *client, int signal)
{
    return signal >= 0 && (uint32_t)signal < client->signal_count;
}

int admit_set(struct admit *client, int signal, double value)
{
    if (!is_handle(client, signal))
        return ADMIT_FAIL(ADMIT_REFUSED, "%d is not a handle from admit_signal", signal);
    uint32_t unit = client->unit_of[signal];
    uint32_t slot = signal - shm_unit_at(client->header, unit)->first_signal;
    if (slot >= shm_unit_at(client->header, unit)->input_count)
        return ADMIT_FAIL(ADMIT_REFUSED, "%s is an output",
                          session_signal(client, unit, slot)->path);
    if (!(client->claimed & BIT(unit)))
        return ADMIT_FAIL(ADMIT_REFUSED, "%s%s has not been claimed",
                          unit < client->header->axis_count ? "axis " : "",
                          admit_unit_name(client, (int)unit));
    if ((int)slot == client->heartbeat_slot)
        client->own_heartbeats |= BIT(unit);
    stage(client, unit, slot, value);
    return ADMIT_OK;
}

static int gone(struct admit *client)
{
    client->gone = true;
    return ADMIT_FAIL(ADMIT_GONE, "admitd has ended");
}

static int check_presence(struct admit *client)
{
    if (client->gone || atomic_load_explicit(&client->header->ended, memory_order_relaxed))
        return gone(client);
    uint64_t tick = atomic_load_explicit(&client->header->newest, memory_order_relaxed);
    int64_t now = clock_now();
    bool advanced = tick != client->last_news_tick;
    if (!advanced && now - client->last_news < QUIET_NS + 3 * to_ns(client->header->period))
        return ADMIT_OK;
    client->last_news = now;
    client->last_news_tick = tick;
    struct pollfd socket = {.fd = client->socket, .events = POLLRDHUP};
    return !advanced && poll(&socket, 1, 0) > 0 ? gone(client) : ADMIT_OK;
}

/* Edges are counted here, where every write is seen: the tick may sleep through a short pulse. */
static void finish_record(struct admit *client, uint32_t unit)
{
    uint32_t count = shm_unit_at(client->header, unit)->input_count;
    uint64_t *record = session_record(client, unit), *rises = record + SHM_RECORD_VALUES + count;
    double *written = client->written + shm_unit_at(client->header, unit)->first_signal;
    record[SHM_RECORD_WRITES]++;
    if (!(client->own_heartbeats & BIT(unit)))
        stage(client, unit, client->heartbeat_slot,
              (double)(record[SHM_RECORD_WRITES] % HEARTBEAT_WRAP));

    bool is_first = record[SHM_RECORD_WRITES] == 1;
    wide_mask high = count > 64 ? record[shm_given_word(count, 64)] : 0;
    FOR_EACH_BIT (slot, record[SHM_RECORD_GIVEN] | high << 64) {
        double value = as_double(record[SHM_RECORD_VALUES + slot]);
        rises[slot] += !is_first && written[slot] == 0 && value != 0 && isfinite(value);
        written[slot] = value;
    }
}

static bool paces(const struct admit *client)
{
    return client->header->paced && (client->claimed & 1);
}

int admit_write(struct admit *client)
{
    if (!client->inputs)
        return ADMIT_FAIL(ADMIT_REFUSED, "no %s has been claimed", session_unit_word(client));
    if (check_presence(client) != ADMIT_OK)
        return ADMIT_GONE;

    uint64_t number = ++client->writes;
    shm_word *page = client->inputs->pages + shm_page_word(client->header, number);
    client->staged[SHM_PAGE_PACES] += paces(client);

    shm_page_open(page);
    shm_store(page + SHM_PAGE_PACES, client->staged + SHM_PAGE_PACES, 1);
    FOR_EACH_BIT (unit, client->claimed) {
        finish_record(client, unit);
        const struct shm_unit *entry = shm_unit_at(client->header, unit);
        shm_store_changes(client->inputs->pages + shm_record_word(entry, number),
                          session_record(client, unit), shm_record_words(entry->input_count));
    }
    shm_page_close(page, &client->inputs->newest, number);
    if (paces(client))
        doorbell_ring(&client->inputs->doorbell, (uint32_t)client->staged[SHM_PAGE_PACES]);
    return ADMIT_OK;
}

static struct tick_facts facts_of(const struct admit *client)
{
    struct tick_facts facts;
    memcpy(&facts, client->page + 1, sizeof facts);
    return facts;
}

int admit_read(struct admit *client)
{
    const struct shm_header *header = client->header;

    /* The newest page is always whole, so this repeats only while the daemon outruns the copy. */
    for (;;) {
        uint64_t tick = atomic_load_explicit(&header->newest, memory_order_acquire);
        if (tick == admit_tick(client))
            return check_presence(client);
        const shm_word *page = shm_output_page(header, tick);
        shm_load(client->page, page, header->page_words);
        if (shm_page_holds(page, tick))
            return ADMIT_OK;
        client->page[1] = 0;
    }
}

static int64_t deadline_after(double timeout)
{
    return clock_now() +
           to_ns(timeout >= 0 && timeout < LONGEST_TIMEOUT ? timeout : LONGEST_TIMEOUT);
}

/* The sleep ends late enough that a punctual tick, not its time-out, is what wakes it. */
static int wait_until(struct admit *client, int64_t deadline)
{
    uint64_t last = admit_tick(client);
    for (;;) {
        uint32_t wake = atomic_load(&client->header->wake);
        int status = admit_read(client);
        if (status != ADMIT_OK || admit_tick(client) != last)
            return status;
        int64_t now = clock_now(), look_again = now + QUIET_NS + to_ns(client->header->period);
        if (now >= deadline)
            return ADMIT_FAIL(ADMIT_TIMEOUT, "no tick came in time");
        futex_wait(&client->header->wake, wake, deadline < look_again ? deadline : look_again);
    }
}

int admit_wait(struct admit *client, double timeout_seconds)
{
    return wait_until(client, deadline_after(timeout_seconds));
}

/* The tick after `posted` may have gathered its inputs before the write; the next one cannot. */
static bool write_was_used(const struct admit *client, uint64_t posted)
{
    if (paces(client))
        return facts_of(client).paces == client->staged[SHM_PAGE_PACES];
    int unit = lowest_bit(client->claimed);
    double echo = admit_get(client, client->echo);
    bool echoed = !(client->own_heartbeats & BIT(unit)) &&
                  echo == as_double(*staged_value(client, unit, client->heartbeat_slot));
    return admit_tick(client) >= posted + (echoed ? 1 : 2);
}

/*
 * A paced tick mostly answers sooner than this thread could fall asleep and be woken again. Not if
 * it needs this CPU, nor if it is held back because the client is far too fast.
 */
static void watch_for_tick(struct admit *client, uint64_t last, int64_t deadline)
{
    const struct shm_header *header = client->header;
    int64_t now = clock_now(), period = to_ns(header->period), since = now - client->last_exchange;
    int cpu = (int)atomic_load_explicit(&header->tick_cpu, memory_order_relaxed) - 1;
    client->last_exchange = now;
    if (since < period / 2 || cpu < 0 || cpu == sched_getcpu())
        return;
    int64_t end = now + doorbell_watch_time(period);
    while (atomic_load_explicit(&header->newest, memory_order_relaxed) == last && now < end &&
           now < deadline)
        now = clock_now();
}

int admit_exchange(struct admit *client, double timeout_seconds)
{
    int64_t deadline = deadline_after(timeout_seconds);
    uint64_t before = atomic_load(&client->header->newest);
    int status = admit_write(client);
    uint64_t posted = atomic_load(&client->header->newest);
    if (status == ADMIT_OK && paces(client))
        watch_for_tick(client, before, deadline);
    if (status == ADMIT_OK)
        status = wait_until(client, deadline);
    while (status == ADMIT_OK && !write_was_used(client, posted))
        status = wait_until(client, deadline);
    return status;
}

double admit_get(const struct admit *client, int signal)
{
    return is_handle(client, signal)
               ? as_double(client->page[client->header->first_signal_word + signal])
               : NAN;
}

uint64_t admit_tick(const struct admit *client)
{
    return facts_of(client).tick;
}

uint64_t admit_missed_ticks(const struct admit *client)
{
    return facts_of(client).missed;
}
