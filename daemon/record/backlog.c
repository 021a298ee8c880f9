#include "record/backlog.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

struct segment_start {
    uint64_t position, tick;
};

static const struct segment_start *second_segment(const struct backlog *backlog)
{
    return backlog->starts.size > sizeof(struct segment_start)
               ? (const struct segment_start *)backlog->starts.data + 1
               : NULL;
}

static void drop_oldest(struct backlog *backlog)
{
    const struct segment_start *second = second_segment(backlog);
    backlog->begin = second ? second->position : backlog->end;
    buffer_consume(&backlog->starts, sizeof *second);
}

static size_t before_wrap(const struct backlog *backlog, uint64_t position, size_t size)
{
    size_t room = backlog->capacity - position % backlog->capacity;
    return size < room ? size : room;
}

static void put(struct backlog *backlog, const char *bytes, size_t size)
{
    size_t first = before_wrap(backlog, backlog->end, size);
    memcpy(backlog->bytes + backlog->end % backlog->capacity, bytes, first);
    memcpy(backlog->bytes, bytes + first, size - first);
    backlog->end += size;
}

/* By a quarter, not double: all of it is locked in memory. */
static void grow(struct backlog *backlog, size_t needed)
{
    struct backlog old = *backlog;
    size_t wanted = needed + needed / 4;
    backlog->capacity = wanted < backlog->limit ? wanted : backlog->limit;
    backlog->bytes = allocate(backlog->capacity, 1);
    backlog->end = backlog->begin;
    if (backlog_size(&old)) {
        size_t first = before_wrap(&old, old.begin, backlog_size(&old));
        put(backlog, old.bytes + old.begin % old.capacity, first);
        put(backlog, old.bytes, backlog_size(&old) - first);
    }
    free(old.bytes);
}

void backlog_begin_segment(struct backlog *backlog, uint64_t tick)
{
    struct segment_start start = {backlog->end, tick};
    buffer_append(&backlog->starts, &start, sizeof start);
}

bool backlog_add(struct backlog *backlog, const void *bytes, size_t size)
{
    while (backlog->starts.size && backlog_size(backlog) + size > backlog->limit)
        drop_oldest(backlog);
    if (!backlog->starts.size)
        return false;
    if (backlog_size(backlog) + size > backlog->capacity)
        grow(backlog, backlog_size(backlog) + size);
    put(backlog, bytes, size);
    return true;
}

void backlog_keep_from(struct backlog *backlog, uint64_t tick)
{
    for (const struct segment_start *second;
         (second = second_segment(backlog)) && second->tick <= tick;)
        drop_oldest(backlog);
}

void backlog_copy(const struct backlog *backlog, char *to)
{
    size_t size = backlog_size(backlog);
    if (!size)
        return;
    size_t first = before_wrap(backlog, backlog->begin, size);
    memcpy(to, backlog->bytes + backlog->begin % backlog->capacity, first);
    memcpy(to + first, backlog->bytes, size - first);
}

void backlog_free(struct backlog *backlog)
{
    free(backlog->bytes);
    buffer_free(&backlog->starts);
}
