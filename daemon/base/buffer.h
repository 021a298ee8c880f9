/* Growing bytes or text. Start from {0}. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

#include "base/macros.h"

struct buffer {
    char *data; /* NULL until the first append; then always followed by a NUL */
    size_t size, capacity;
};

void buffer_append(struct buffer *buffer, const void *bytes, size_t size);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
/* Never NULL. */
const char *buffer_text(const struct buffer *buffer);
/* Drops the first `size` bytes. */
void buffer_consume(struct buffer *buffer, size_t size);
/* Empties it and keeps its memory. */
void buffer_clear(struct buffer *buffer);
void buffer_free(struct buffer *buffer);
