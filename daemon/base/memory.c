#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *or_abort(void *memory)
{
    if (!memory) {
        fputs("out of memory\n", stderr);
        abort();
    }
    return memory;
}

void *allocate(size_t count, size_t size)
{
    return or_abort(calloc(count ? count : 1, size));
}

void *allocate_aligned(size_t count, size_t size, size_t alignment)
{
    size_t total = (count ? count : 1) * size;
    return memset(or_abort(aligned_alloc(alignment, total)), 0, total);
}

void *reallocate(void *memory, size_t count, size_t size)
{
    return or_abort(reallocarray(memory, count ? count : 1, size));
}

/* Doubling at each power of two needs no stored capacity. */
void *grow_for_one(void *items, int count, size_t size)
{
    return count & (count - 1) ? items : reallocate(items, 2 * (size_t)count, size);
}

char *duplicate(const char *text)
{
    return or_abort(strdup(text));
}
