/*
 * Preloaded into the daemon: notes in the file $SPY_FILE which threads allocate or lock, one
 * "THREAD FUNCTION" line for each thread and function.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/uio.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name) */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
void __libc_free(void *memory);

static void note(bool *noted, const char *function)
{
    const char *path = getenv("SPY_FILE");
    if (*noted || !path)
        return;
    /* The file appears only once the daemon has started, when its threads have their names. */
    int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (fd < 0)
        return;
    char thread[17] = {0};
    prctl(PR_GET_NAME, thread);
    struct iovec parts[] = {{thread, strlen(thread)}, {(char *)function, strlen(function)}};
    *noted = writev(fd, parts, 2) > 0;
    close(fd);
}

#define NOTE(function)                                                                             \
    static _Thread_local bool noted __attribute__((tls_model("initial-exec")));                    \
    note(&noted, " " function "\n")

void *malloc(size_t size)
{
    NOTE("malloc");
    return __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    NOTE("calloc");
    return __libc_calloc(count, size);
}

void *realloc(void *memory, size_t size)
{
    NOTE("realloc");
    return __libc_realloc(memory, size);
}

void free(void *memory)
{
    NOTE("free");
    __libc_free(memory);
}

int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    NOTE("lock");
    int (*real)(pthread_mutex_t *) = dlsym(RTLD_NEXT, "pthread_mutex_lock");
    return real(mutex);
}
/* NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name) */
