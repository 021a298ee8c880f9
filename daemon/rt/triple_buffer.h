/* Hands the newest whole value from one thread to another. Neither ever waits. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>

struct triple_buffer {
    char *copies;
    size_t size;
    unsigned writing;       /* the producer's */
    _Atomic unsigned spare; /* with TRIPLE_FRESH while it holds news */
    unsigned reading;       /* the consumer's */
};

/* All three copies start as zeros. */
void triple_buffer_init(struct triple_buffer *buffer, size_t size);
void triple_buffer_free(struct triple_buffer *buffer);

/* The producer's copy, which holds nothing in particular; fill it, and then send it. */
static inline void *triple_buffer_draft(const struct triple_buffer *buffer)
{
    return buffer->copies + buffer->writing * buffer->size;
}

void triple_buffer_send(struct triple_buffer *buffer);

/* Copies `size` bytes in, and sends them. */
void triple_buffer_publish(struct triple_buffer *buffer, const void *value);

/* The newest value, valid until the next call; NULL if there has been none since the last. */
const void *triple_buffer_take(struct triple_buffer *buffer);
