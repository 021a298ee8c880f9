#include "rt/sealed_memory.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

bool sealed_memory_create(struct sealed_memory *memory, const char *name, size_t size,
                          bool clients_write, struct error *error)
{
    int seals =
        F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL | (clients_write ? 0 : F_SEAL_FUTURE_WRITE);
    *memory =
        (struct sealed_memory){NULL, size, memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING)};
    if (memory->fd >= 0 && ftruncate(memory->fd, (off_t)size) == 0) {
        void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, memory->fd, 0);
        memory->start = start == MAP_FAILED ? NULL : start;
    }
    if (!memory->start || fcntl(memory->fd, F_ADD_SEALS, seals) != 0) {
        error_set(error, "cannot create shared memory: %m");
        sealed_memory_free(memory);
        return false;
    }
    memset(memory->start, 0, size);
    return true;
}

void sealed_memory_free(struct sealed_memory *memory)
{
    if (memory->start)
        munmap(memory->start, memory->size);
    if (memory->size && memory->fd >= 0)
        close(memory->fd);
    *memory = (struct sealed_memory){0};
}
