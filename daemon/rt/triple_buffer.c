#include "rt/triple_buffer.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

#define TRIPLE_FRESH 4U

void triple_buffer_init(struct triple_buffer *buffer, size_t size)
{
    *buffer = (struct triple_buffer){
        .copies = allocate(3, size), .size = size, .writing = 0, .spare = 1, .reading = 2};
}

void triple_buffer_free(struct triple_buffer *buffer)
{
    free(buffer->copies);
}

void triple_buffer_send(struct triple_buffer *buffer)
{
    buffer->writing =
        atomic_exchange(&buffer->spare, buffer->writing | TRIPLE_FRESH) & ~TRIPLE_FRESH;
}

void triple_buffer_publish(struct triple_buffer *buffer, const void *value)
{
    memcpy(triple_buffer_draft(buffer), value, buffer->size);
    triple_buffer_send(buffer);
}

const void *triple_buffer_take(struct triple_buffer *buffer)
{
    if (!(atomic_load_explicit(&buffer->spare, memory_order_acquire) & TRIPLE_FRESH))
        return NULL;
    buffer->reading = atomic_exchange(&buffer->spare, buffer->reading) & ~TRIPLE_FRESH;
    return buffer->copies + buffer->reading * buffer->size;
}
