/* The newest whole segments of a recording, in a circular buffer that grows only as needed. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"

/* Start from {.limit = ...}. */
struct backlog {
    size_t limit, capacity;
    char *bytes;
    uint64_t begin, end;  /* positions in all that was ever added */
    struct buffer starts; /* where each segment that is held begins, and at which tick */
};

void backlog_begin_segment(struct backlog *backlog, uint64_t tick);
/* Old segments make room. False if the present one has had to go too. */
bool backlog_add(struct backlog *backlog, const void *bytes, size_t size);
/* Drops the segments that are not needed to reach back to this tick. */
void backlog_keep_from(struct backlog *backlog, uint64_t tick);

static inline size_t backlog_size(const struct backlog *backlog)
{
    return backlog->end - backlog->begin;
}

void backlog_copy(const struct backlog *backlog, char *to);
void backlog_free(struct backlog *backlog);
