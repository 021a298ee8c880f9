/*
 * The daemon's log, on stderr. Between log_start and log_stop a thread of its own does the
 * writing, so a blocked log delays nobody: lines that do not fit are dropped and counted.
 * Any thread may log, except the tick.
 */
#pragma once

#include <stdint.h>

#include "base/buffer.h"
#include "base/error.h"

/* syslog's numbers, which the journal reads from a prefix. */
enum log_level {
    LEVEL_ERROR = 3,
    LEVEL_WARNING = 4,
    LEVEL_NOTICE = 5,
    LEVEL_INFO = 6,
};

bool log_start(struct error *error);
/* Gives the remaining lines a moment to get out. */
void log_stop(void);

/* One entry, whatever a user's text in it holds: control characters are written as \n or \x1b. */
void log_message(enum log_level level, const char *format, ...) PRINTF_LIKE(2, 3);

/* Appends one line, made safe in the same way, and its line end. */
void line_printf(struct buffer *out, const char *format, ...) PRINTF_LIKE(2, 3);
/* One entry for each of such lines. */
void log_lines(enum log_level level, const char *text);

/* For a message that could repeat without end. Start from {0}; one thread owns it. */
struct log_limit {
    int64_t quiet_until;
    long skipped;
};

/* At most one entry in `seconds`; the next one says how many were skipped. */
void log_limited(struct log_limit *limit, double seconds, enum log_level level, const char *format,
                 ...) PRINTF_LIKE(4, 5);
