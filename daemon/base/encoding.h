/*
 * Text as people save it, turned into UTF-8 with LF line ends and the same line numbers.
 *
 * Byte-order marks are dropped. UTF-16 is known by its mark, or by starting with two Latin
 * characters. Bytes that are not valid UTF-8 are taken as Windows-1252, which includes Latin-1.
 * Binary data is refused with its cause; the caller adds the file's name.
 *
 * For any thread but the tick: iconv allocates, and loads a module for what is not UTF-8.
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Start from {0}. The fields are private. */
struct text_decoder {
    bool started;
    const char *utf16;     /* iconv's name for it; NULL for text in bytes */
    unsigned char held[4]; /* the start of a character that the last piece cut in two */
    size_t held_size;
    bool after_carriage_return;
    long finished_lines;
};

/*
 * Appends the next piece of a stream to `utf8`; `last` says that no more follows. The result does
 * not depend on where the pieces are cut. On failure the text before the fault has been appended.
 */
bool text_decode(struct text_decoder *decoder, const char *bytes, size_t size, bool last,
                 struct buffer *utf8, struct error *error);

/* The same for a whole file. */
bool text_to_utf8(const char *bytes, size_t size, struct buffer *utf8, struct error *error);

/* For "%.*s" in a message: at most `limit` bytes of the first line, and only whole characters. */
int text_excerpt_length(const char *utf8, int limit);
