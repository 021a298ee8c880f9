#include "rt/ring.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

void ring_init(struct ring *ring, size_t capacity)
{
    *ring = (struct ring){.bytes = allocate(capacity, 1), .capacity = capacity};
}

void ring_free(struct ring *ring)
{
    free(ring->bytes);
}

bool ring_has_room(const struct ring *ring, size_t size)
{
    size_t used = ring->staged - atomic_load_explicit(&ring->read, memory_order_acquire);
    return size <= ring->capacity - used;
}

static size_t before_wrap(const struct ring *ring, uint64_t position, size_t size)
{
    size_t room = ring->capacity - position % ring->capacity;
    return size < room ? size : room;
}

void ring_put(struct ring *ring, const void *bytes, size_t size)
{
    size_t first = before_wrap(ring, ring->staged, size);
    memcpy(ring->bytes + ring->staged % ring->capacity, bytes, first);
    if (first < size)
        memcpy(ring->bytes, (const char *)bytes + first, size - first);
    ring->staged += size;
}

void *ring_place(const struct ring *ring, size_t size)
{
    bool fits = before_wrap(ring, ring->staged, size) == size && ring_has_room(ring, size);
    return fits ? ring->bytes + ring->staged % ring->capacity : NULL;
}

void ring_fill(struct ring *ring, size_t size)
{
    ring->staged += size;
}

void ring_commit(struct ring *ring)
{
    atomic_store_explicit(&ring->written, ring->staged, memory_order_release);
}

bool ring_take(struct ring *ring, void *bytes, size_t size)
{
    uint64_t read = atomic_load_explicit(&ring->read, memory_order_relaxed);
    if (atomic_load_explicit(&ring->written, memory_order_acquire) - read < size)
        return false;
    size_t first = before_wrap(ring, read, size);
    memcpy(bytes, ring->bytes + read % ring->capacity, first);
    memcpy((char *)bytes + first, ring->bytes, size - first);
    atomic_store_explicit(&ring->read, read + size, memory_order_release);
    return true;
}
