/* Memory to hand to clients. Its size is sealed: a truncated mapping would kill the daemon. */
#pragma once

#include <stddef.h>

#include "base/error.h"

struct sealed_memory {
    void *start;
    size_t size;
    int fd;
};

/* Zeroed, and resident. With `clients_write` false only this mapping can ever write to it. */
bool sealed_memory_create(struct sealed_memory *memory, const char *name, size_t size,
                          bool clients_write, struct error *error);
void sealed_memory_free(struct sealed_memory *memory);
