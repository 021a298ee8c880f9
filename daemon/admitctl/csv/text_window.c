#include "admitctl/csv/text_window.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

bool text_window_open(struct text_window *window, const char *path, struct error *error)
{
    bool is_stdin = !strcmp(path, "-");
    const char *name = is_stdin ? "stdin" : path;
    int fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return FAIL(error, "%s: %s", name, strerror(errno));
    struct stat status;
    bool regular = fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
    *window = (struct text_window){
        .name = duplicate(name),
        .fd = fd,
        .file_size = regular ? status.st_size : -1,
    };
    return true;
}

void text_window_close(struct text_window *window)
{
    close(window->fd);
    free(window->name);
    buffer_free(&window->text);
}

static void read_more(struct text_window *window)
{
    buffer_consume(&window->text, window->released - window->start);
    window->start = window->released;

    if (window->in_dialogue)
        fflush(stdout);
    char bytes[65536];
    ssize_t size = TEMP_FAILURE_RETRY(read(window->fd, bytes, sizeof bytes));
    bool decoded = size < 0 ? FAIL(&window->failure, "%s", strerror(errno))
                            : text_decode(&window->decoder, bytes, size, size == 0, &window->text,
                                          &window->failure);
    if (decoded)
        window->bytes_read += size;
    else
        error_prefix(&window->failure, "%s: ", window->name);
    window->failed = !decoded;
    window->ended = !decoded || size == 0;
}

bool text_window_reach(struct text_window *window, off_t offset)
{
    while (offset >= window->start + (off_t)window->text.size) {
        if (window->ended)
            return false;
        read_more(window);
    }
    return true;
}

bool text_window_pauses_at(struct text_window *window, off_t offset, int milliseconds)
{
    while (window->in_dialogue && !window->ended &&
           offset >= window->start + (off_t)window->text.size) {
        struct pollfd input = {.fd = window->fd, .events = POLLIN};
        if (poll(&input, 1, window->paused_at == offset ? 0 : milliseconds) == 0) {
            window->paused_at = offset;
            return true;
        }
        /* What has come may be no text yet, such as the LF of a CR LF. */
        read_more(window);
    }
    return false;
}

double text_window_progress(const struct text_window *window, off_t offset)
{
    if (window->file_size <= 0)
        return -1;
    /* Offsets count decoded bytes, of which there may be more or fewer than in the file. */
    double decoded = fmax(window->start + (off_t)window->text.size, 1);
    return fmin(offset / decoded * window->bytes_read / window->file_size, 1);
}
