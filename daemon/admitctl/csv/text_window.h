/* A sliding window on a file or pipe, decoded to UTF-8, in which a reader can look ahead. */
#pragma once

#include <sys/types.h>

#include "base/encoding.h"

#define TEXT_END (-1)

struct text_window {
    char *name; /* for messages */
    int fd;
    off_t file_size, bytes_read; /* the size is negative for a pipe */
    struct text_decoder decoder;
    struct buffer text;
    off_t start;      /* the offset of text.data in the decoded stream */
    off_t released;   /* nothing before this is asked for again */
    bool in_dialogue; /* the writer may wait for our answer on stdout */
    off_t paused_at;  /* where it was last found to do so */
    bool ended;
    bool failed; /* the text ends early, and `failure` says why */
    struct error failure;
};

/* "-" is stdin. */
bool text_window_open(struct text_window *window, const char *path, struct error *error);
void text_window_close(struct text_window *window);

/* Reads until the window holds `offset`; false if the text ends before it. */
bool text_window_reach(struct text_window *window, off_t offset);

/* In a dialogue, whether nothing comes from `offset` on within that time. Otherwise false. */
bool text_window_pauses_at(struct text_window *window, off_t offset, int milliseconds);

/* The byte at `offset`, or TEXT_END. */
static inline int text_window_at(struct text_window *window, off_t offset)
{
    if (offset >= window->start + (off_t)window->text.size && !text_window_reach(window, offset))
        return TEXT_END;
    return (unsigned char)window->text.data[offset - window->start];
}

/* The text from an offset that has been reached; valid until the window reads again. */
static inline const char *text_window_from(const struct text_window *window, off_t offset)
{
    return buffer_text(&window->text) + (offset - window->start);
}

/* The share of the file that lies before `offset`; negative for a pipe. */
double text_window_progress(const struct text_window *window, off_t offset);
