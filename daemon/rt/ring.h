/* Bytes in order from one thread to another. Neither ever waits; a full ring refuses. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ring {
    char *bytes;
    size_t capacity;
    uint64_t staged; /* the producer's */
    _Atomic uint64_t written, read;
};

void ring_init(struct ring *ring, size_t capacity);
void ring_free(struct ring *ring);

/* The producer checks for room, puts a message in as many pieces as it likes, and commits it. */
bool ring_has_room(const struct ring *ring, size_t size);
void ring_put(struct ring *ring, const void *bytes, size_t size);
/* Where the next `size` bytes go, to be written in place, or NULL if they wrap or lack room. */
void *ring_place(const struct ring *ring, size_t size);
/* Counts so many of those bytes as put. */
void ring_fill(struct ring *ring, size_t size);
void ring_commit(struct ring *ring);

/* Takes exactly `size` bytes, or nothing. */
bool ring_take(struct ring *ring, void *bytes, size_t size);
