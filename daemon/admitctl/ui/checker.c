#include "admitctl/ui/checker.h"

#include <errno.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "admitd/schema_json.h"
#include "base/file.h"

#define STREAM_COUNT 3

/* Files in memory stand for its three streams: unlike pipes, they never fill. */
static bool run_on(const int *streams, const struct check_options *options)
{
    const char *words[10] = {"admitctl", "check", CHECKED_FILE}, **next = words + 3;
    if (*options->unit) {
        *next++ = "--axis";
        *next++ = options->unit;
    }
    if (options->contact_stiffness) {
        *next++ = "--contact-stiffness";
        *next++ = options->contact_stiffness;
        *next++ = "--delay";
        *next = options->delay;
    }

    pid_t child;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < STREAM_COUNT; i++)
        posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    int cause = posix_spawn(&child, "/proc/self/exe", &actions, NULL, (char **)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    errno = cause;
    return cause == 0 && TEMP_FAILURE_RETRY(waitpid(child, NULL, 0)) == child;
}

static json_t *text_in(int fd)
{
    struct buffer text = {0};
    char block[4096];
    for (ssize_t size; (size = pread(fd, block, sizeof block, (off_t)text.size)) > 0;)
        buffer_append(&text, block, size);
    json_t *value = text_json(buffer_text(&text));
    buffer_free(&text);
    return value;
}

json_t *run_check(const struct buffer *yaml, const struct check_options *options)
{
    int streams[STREAM_COUNT];
    bool ran = true;
    for (int i = 0; i < STREAM_COUNT; i++)
        ran &= (streams[i] = memfd_create("check", MFD_CLOEXEC)) >= 0;
    ran =
        ran && write_all(streams[STDIN_FILENO], yaml->data, yaml->size) && run_on(streams, options);

    struct error error;
    error_set(&error, "cannot run 'admitctl check': %m");
    json_t *verdict = json_pack("{so so}", "report", text_in(streams[STDOUT_FILENO]), "warnings",
                                ran ? text_in(streams[STDERR_FILENO]) : text_json(error.text));
    for (int i = 0; i < STREAM_COUNT; i++)
        if (streams[i] >= 0)
            close(streams[i]);
    return verdict;
}
