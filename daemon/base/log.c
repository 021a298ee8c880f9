#include "base/log.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/thread.h"

#define MOST_QUEUED_BYTES ((size_t)256 << 10)

static struct {
    pthread_mutex_t lock; /* never held while writing */
    pthread_cond_t changed;
    pthread_t thread;
    bool threaded, stopping;
    struct buffer queue;
    long dropped;
} logger = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};

/* The variable is inherited, so it counts only if it names this very stderr. */
static bool writes_to_journal(void)
{
    const char *stream = getenv("JOURNAL_STREAM");
    struct stat status;
    char identity[64];
    if (!stream || fstat(STDERR_FILENO, &status) != 0)
        return false;
    snprintf(identity, sizeof identity, "%ju:%ju", (uintmax_t)status.st_dev,
             (uintmax_t)status.st_ino);
    return strcmp(stream, identity) == 0;
}

static void append_lines(struct buffer *out, enum log_level level, const char *text)
{
    bool journal = writes_to_journal();
    while (*text) {
        int length = (int)strcspn(text, "\n");
        if (journal)
            buffer_printf(out, "<%d>", level);
        buffer_printf(out, "%.*s\n", length, text);
        text += length + (text[length] == '\n');
    }
}

static void *write_queued(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&logger.lock);
    while (logger.queue.size || !logger.stopping) {
        if (!logger.queue.size) {
            pthread_cond_wait(&logger.changed, &logger.lock);
            continue;
        }
        struct buffer batch = logger.queue;
        long dropped = logger.dropped;
        logger.queue = (struct buffer){0};
        logger.dropped = 0;
        pthread_mutex_unlock(&logger.lock);

        if (dropped) {
            char note[80];
            snprintf(note, sizeof note, "the log was blocked; %ld messages are lost", dropped);
            append_lines(&batch, LEVEL_WARNING, note);
        }
        write_all(STDERR_FILENO, batch.data, batch.size);
        buffer_free(&batch);
        pthread_mutex_lock(&logger.lock);
    }
    pthread_mutex_unlock(&logger.lock);
    return NULL;
}

bool log_start(struct error *error)
{
    logger.threaded = true;
    return thread_start(&logger.thread, "log", write_queued, NULL, error) ||
           (logger.threaded = false);
}

void log_stop(void)
{
    if (!logger.threaded)
        return;
    pthread_mutex_lock(&logger.lock);
    logger.stopping = true;
    pthread_cond_signal(&logger.changed);
    pthread_mutex_unlock(&logger.lock);
    thread_join_within(logger.thread, 1);
}

void log_lines(enum log_level level, const char *text)
{
    struct buffer lines = {0};
    append_lines(&lines, level, text);
    if (logger.threaded) {
        pthread_mutex_lock(&logger.lock);
        if (logger.queue.size < MOST_QUEUED_BYTES)
            buffer_append(&logger.queue, lines.data, lines.size);
        else
            logger.dropped++;
        pthread_cond_signal(&logger.changed);
        pthread_mutex_unlock(&logger.lock);
    } else {
        write_all(STDERR_FILENO, lines.data, lines.size);
    }
    buffer_free(&lines);
}

PRINTF_LIKE(2, 0)
static void append_escaped(struct buffer *out, const char *format, va_list arguments)
{
    struct buffer text = {0};
    buffer_vprintf(&text, format, arguments);
    for (const unsigned char *at = (const unsigned char *)buffer_text(&text); *at; at++) {
        if (*at == '\n')
            buffer_printf(out, "\\n");
        else if ((*at < ' ' && *at != '\t') || *at == 0x7f)
            buffer_printf(out, "\\x%02x", *at);
        else
            buffer_append(out, at, 1);
    }
    buffer_free(&text);
}

void line_printf(struct buffer *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append_escaped(out, format, arguments);
    va_end(arguments);
    buffer_append(out, "\n", 1);
}

void log_message(enum log_level level, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    append_escaped(&text, format, arguments);
    va_end(arguments);
    log_lines(level, buffer_text(&text));
    buffer_free(&text);
}

void log_limited(struct log_limit *limit, double seconds, enum log_level level, const char *format,
                 ...)
{
    if (clock_now() < limit->quiet_until) {
        limit->skipped++;
        return;
    }
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    append_escaped(&text, format, arguments);
    va_end(arguments);
    if (limit->skipped)
        buffer_printf(&text, " (and %ld more like it since the last such line)", limit->skipped);
    log_lines(level, buffer_text(&text));
    buffer_free(&text);
    *limit = (struct log_limit){.quiet_until = clock_now() + to_ns(seconds)};
}
