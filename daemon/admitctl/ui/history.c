#include "admitctl/ui/history.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "admitctl/ui/samples.h"
#include "base/clock.h"
#include "base/folders.h"
#include "base/memory.h"
#include "base/thread.h"
#include "config/paths.h"
#include "schema/warning.h"

#define KEPT_SECONDS 60
#define KEPT_BYTES 64e6
#define LINGER_NS (5 * NS_PER_S)
#define RETRY_NS (100 * NS_PER_MS)
#define FIRST_TICK_NS NS_PER_S
/* A clamp that acts for one tick must outlast the time between two looks. */
#define WARNING_SECONDS 0.25

struct history {
    const char *runtime_dir;
    pthread_t reader;
    pthread_mutex_t lock; /* for all below */
    pthread_cond_t changed;
    bool is_stopping;
    int64_t wanted_until;
    int socket;           /* or -1 */
    struct error trouble; /* why there is no stream */

    const struct config *config; /* the reader's; NULL while there are no rows */
    json_int_t stream;           /* differs for each connection, as ticks may start again */
    double *rows;                /* a ring; each row is the tick and then the flat array */
    size_t width, capacity, written;
    json_t *marks;
};

static double *row_at(const struct history *history, size_t number)
{
    return history->rows + number % history->capacity * history->width;
}

static size_t oldest_row(const struct history *history)
{
    return history->written > history->capacity ? history->written - history->capacity : 0;
}

static bool is_wanted(const struct history *history)
{
    return !history->is_stopping && clock_now() < history->wanted_until;
}

static void keep_tick(struct history *history, const struct recording *recording)
{
    if (!history->rows) {
        history->width = 1 + (size_t)recording->config->engine.signal_count;
        history->capacity = (size_t)fmin(KEPT_SECONDS / recording->config->period,
                                         KEPT_BYTES / sizeof(double) / (double)history->width);
        history->rows = allocate(history->capacity * history->width, sizeof(double));
        history->stream++;
        pthread_cond_broadcast(&history->changed);
    }
    double *row = row_at(history, history->written++);
    row[0] = (double)recording->clock.tick;
    memcpy(row + 1, recording->signals, (history->width - 1) * sizeof *row);
}

/* The lock is held, but not while this waits. */
static void follow(struct history *history, struct recording *recording, struct error *error)
{
    struct marker marker = {0};
    for (enum recording_item item = ITEM_OTHER; item < ITEM_END && is_wanted(history);) {
        pthread_mutex_unlock(&history->lock);
        item = recording_next(recording, error);
        pthread_mutex_lock(&history->lock);
        if (item == ITEM_TICK) {
            keep_tick(history, recording);
            marker_look(&marker, recording, history->marks);
        } else if (item == ITEM_END || item == ITEM_CUT) {
            error_set(error, "the daemon %s", item == ITEM_END ? "stopped" : "went away");
        }
        /* At once: a configuration lives through only one more change. */
        history->config = history->rows ? recording->config : NULL;
    }
    free(history->rows);
    history->rows = NULL;
    history->config = NULL;
    history->written = 0;
    json_array_clear(history->marks);
}

static void read_one_stream(struct history *history)
{
    struct error error = {"no tick has come yet"};
    pthread_mutex_unlock(&history->lock);
    int fd = daemon_connect(history->runtime_dir, RECORD_SOCKET, SOCK_STREAM, &error);
    pthread_mutex_lock(&history->lock);
    /* A copy, as the recording closes its own at a time when the lock is not held. */
    history->socket = fd < 0 ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, 0);
    if (history->is_stopping)
        shutdown(history->socket, SHUT_RD);
    pthread_mutex_unlock(&history->lock);
    FILE *in = fd < 0 ? NULL : fdopen(fd, "rb");
    struct recording *recording = in ? recording_open(in, "the daemon's stream", &error) : NULL;
    pthread_mutex_lock(&history->lock);
    if (recording)
        follow(history, recording, &error);
    recording_close(recording);
    if (history->socket >= 0)
        close(history->socket);
    history->socket = -1;
    history->trouble = error;
}

static bool wait_for_change(struct history *history, int64_t deadline)
{
    struct timespec until = to_timespec(deadline);
    return pthread_cond_clockwait(&history->changed, &history->lock, CLOCK_MONOTONIC, &until) == 0;
}

static void *read_streams(void *argument)
{
    struct history *history = argument;
    pthread_mutex_lock(&history->lock);
    while (!history->is_stopping) {
        if (is_wanted(history))
            read_one_stream(history);
        wait_for_change(history, clock_now() + RETRY_NS);
    }
    pthread_mutex_unlock(&history->lock);
    return NULL;
}

struct history *history_start(const char *runtime_dir, struct error *error)
{
    struct history *history = allocate(1, sizeof *history);
    *history = (struct history){.runtime_dir = runtime_dir,
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .changed = PTHREAD_COND_INITIALIZER,
                                .socket = -1,
                                .trouble = {"no tick has come yet"},
                                .marks = json_array()};
    if (thread_start(&history->reader, "history", read_streams, history, error))
        return history;
    json_decref(history->marks);
    free(history);
    return NULL;
}

void history_stop(struct history *history)
{
    pthread_mutex_lock(&history->lock);
    history->is_stopping = true;
    shutdown(history->socket, SHUT_RD);
    pthread_cond_broadcast(&history->changed);
    pthread_mutex_unlock(&history->lock);
    pthread_join(history->reader, NULL);
    json_decref(history->marks);
    free(history);
}

/* With the lock held. Keeps the reader going, and gives it a moment to begin. */
static bool await_rows(struct history *history)
{
    int64_t now = clock_now();
    history->wanted_until = now + LINGER_NS;
    while (!history->config && wait_for_change(history, now + FIRST_TICK_NS))
        continue;
    return history->config;
}

static bool answer_from_rows(const struct api_call *call,
                             bool (*answer)(const struct history *, const struct api_call *))
{
    struct history *history = call->history;
    pthread_mutex_lock(&history->lock);
    bool ok = await_rows(history) ? answer(history, call)
                                  : CALL_FAIL(call, API_NO_DAEMON, "%s", history->trouble.text);
    pthread_mutex_unlock(&history->lock);
    return ok;
}

static bool copy_samples(const struct history *history, const struct api_call *call)
{
    struct samples samples = {0};
    double from = 0, until = INFINITY;
    json_int_t stream = history->stream;
    if (!call_unpack(call, "{s?F s?F s?I}", "from", &from, "until", &until, "stream", &stream) ||
        !samples_choose(&samples, history->config, call))
        return false;
    if (stream != history->stream)
        from = 0;

    size_t number = history->written;
    while (number > oldest_row(history) && row_at(history, number - 1)[0] >= from)
        number--;
    for (; number < history->written && row_at(history, number)[0] <= until; number++)
        samples_add(&samples, row_at(history, number)[0], row_at(history, number) + 1);

    json_t *marks = json_array();
    for (size_t i = 0; i < json_array_size(history->marks); i++) {
        json_t *mark = json_array_get(history->marks, i);
        if (json_number_value(json_object_get(mark, "tick")) >= from)
            json_array_append(marks, mark);
    }
    return samples_reply(&samples,
                         json_pack("{sI sf so}", "stream", history->stream, "period",
                                   history->config->period, "marks", marks),
                         call);
}

bool answer_samples(const struct api_call *call)
{
    return answer_from_rows(call, copy_samples);
}

static json_t *recent_warnings(const struct history *history, const struct unit_config *unit)
{
    uint64_t warnings = 0;
    size_t ticks = 1 + (size_t)(WARNING_SECONDS / history->config->period);
    int outputs = 1 + unit->plan.first_signal + unit_table(unit)->input_count;
    for (size_t number = history->written; number > oldest_row(history) && ticks; ticks--) {
        const double *out = row_at(history, --number) + outputs;
        /* An older daemon's stream lacks the second word, which then reads NaN. */
        warnings |= warnings_in(
            &(struct unit_outputs){.warnings = out[COMMON_OUTPUT(warnings)],
                                   .more_warnings = fmax(out[COMMON_OUTPUT(more_warnings)], 0)});
    }
    json_t *names = json_array();
    FOR_EACH_BIT (bit, warnings & low_bits(WARNING_COUNT))
        json_array_append_new(names, json_string(warning_texts[bit].name));
    return names;
}

static bool copy_values(const struct history *history, const struct api_call *call)
{
    const char *name;
    int index = call_unpack(call, "{ss}", "unit", &name)
                    ? config_find_unit(history->config, name, call->error)
                    : -1;
    if (index < 0)
        return false;
    const struct unit_config *unit = history->config->engine.units[index];
    const double *signals = row_at(history, history->written - 1) + 1 + unit->plan.first_signal;
    json_t *values = json_object();
    for (int slot = 0; slot < unit_table(unit)->count; slot++)
        if (unit_has_signal(unit, slot) && isfinite(signals[slot]))
            json_object_set_new(values, unit_table(unit)->at[slot].path, json_real(signals[slot]));
    return call_reply_json(
        call, json_pack("{so so}", "values", values, "warnings", recent_warnings(history, unit)));
}

bool answer_values(const struct api_call *call)
{
    return answer_from_rows(call, copy_values);
}

bool history_latest(struct history *history, double *signals, int count)
{
    pthread_mutex_lock(&history->lock);
    bool known = await_rows(history) && history->config->engine.signal_count == count;
    if (known)
        memcpy(signals, row_at(history, history->written - 1) + 1, count * sizeof *signals);
    pthread_mutex_unlock(&history->lock);
    return known;
}
