/* Allocation that ends the process on failure. Every size is bounded by a documented limit. */
#pragma once

#include <stddef.h>

/* Zeroed. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
/* Zeroed, for a type that needs more alignment than malloc gives. */
void *allocate_aligned(size_t count, size_t size, size_t alignment)
    __attribute__((returns_nonnull));
void *reallocate(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
/* Room for one more item, in an array of `count` that only this function has sized. */
void *grow_for_one(void *items, int count, size_t size) __attribute__((returns_nonnull));
char *duplicate(const char *text) __attribute__((returns_nonnull));
