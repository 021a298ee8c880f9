#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

static bool read_to_end(int fd, size_t limit, struct buffer *content)
{
    char block[4096];
    for (size_t total = 0; total <= limit;) {
        ssize_t got = read(fd, block, sizeof block);
        if (got == 0)
            return true;
        if (got < 0 && errno != EINTR)
            return false;
        if (got > 0) {
            buffer_append(content, block, got);
            total += got;
        }
    }
    errno = EFBIG;
    return false;
}

bool file_read(const char *path, size_t limit, struct buffer *content, struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool ok = fd >= 0 && read_to_end(fd, limit, content);
    int cause = errno;
    if (fd >= 0)
        close(fd);
    if (!ok && cause == EFBIG)
        error_set(error, "%s: larger than the limit of %zu KiB", path, limit / 1024);
    else if (!ok)
        error_set(error, "%s: cannot read it: %s", path, strerror(cause));
    errno = cause;
    return ok;
}

bool write_all(int fd, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t put = write(fd, (const char *)bytes + done, size - done);
        if (put < 0 && errno != EINTR)
            return false;
        if (put > 0)
            done += put;
    }
    return true;
}

char *file_staged_path(const char *path)
{
    struct buffer staged = {0};
    buffer_printf(&staged, "%s.new", path);
    return staged.data;
}

bool file_stage(const char *path, const void *bytes, size_t size, struct error *error)
{
    char *staged = file_staged_path(path);
    int fd = open(staged, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0660);
    bool ok = fd >= 0 && write_all(fd, bytes, size) && fsync(fd) == 0;
    if (!ok) {
        error_set(error, "%s: cannot write it: %s", path, strerror(errno));
        unlink(staged);
    }
    if (fd >= 0)
        close(fd);
    free(staged);
    return ok;
}

bool file_commit(const char *path, struct error *error)
{
    char *staged = file_staged_path(path);
    bool ok = rename(staged, path) == 0;
    int folder = ok ? open(dirname(staged), O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    ok = folder >= 0 && fsync(folder) == 0;
    if (!ok)
        error_set(error, "%s: cannot replace it: %s", path, strerror(errno));
    if (folder >= 0)
        close(folder);
    free(staged);
    return ok;
}

void file_discard(const char *path)
{
    char *staged = file_staged_path(path);
    unlink(staged);
    free(staged);
}

bool folder_create(const char *path, mode_t mode, struct error *error)
{
    char *partial = duplicate(path);
    for (char *slash = partial; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(partial, 0755); /* a parent that could not be made fails the last step */
        *slash = '/';
    }
    free(partial);

    struct stat status;
    if ((mkdir(path, mode) != 0 && errno != EEXIST) || stat(path, &status) != 0)
        return FAIL(error, "%s: cannot create the folder: %s", path, strerror(errno));
    return S_ISDIR(status.st_mode) || FAIL(error, "%s: not a folder", path);
}

char *path_join(const char *folder, const char *name)
{
    struct buffer path = {0};
    buffer_printf(&path, "%s/%s", folder, name);
    return path.data;
}
