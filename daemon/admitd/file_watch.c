#include "admitd/file_watch.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "base/memory.h"

/* Some editors close the file once empty, and write it a moment later. */
#define SETTLE_SECONDS 0.1

/* Folders are watched, since a rename replaces the file: the path's own, and a link's target's. */
struct file_watch {
    struct ev_loop *loop;
    ev_io events;
    ev_timer settle;
    struct watched {
        int folder;
        char name[NAME_MAX + 1];
    } watched[2];
    void (*saved)(void *context);
    void *context;
};

static bool concerns_file(const struct file_watch *watch, const struct inotify_event *event)
{
    for (int i = 0; event->len && i < COUNT_OF(watch->watched); i++)
        if (event->wd == watch->watched[i].folder && !strcmp(event->name, watch->watched[i].name))
            return true;
    return false;
}

static void read_events(struct ev_loop *loop, ev_io *io, int unused)
{
    (void)unused;
    struct file_watch *watch = io->data;
    _Alignas(struct inotify_event) char block[4096];
    for (ssize_t size; (size = read(io->fd, block, sizeof block)) > 0;) {
        for (const char *at = block; at < block + size;) {
            const struct inotify_event *event = (const struct inotify_event *)at;
            at += sizeof *event + event->len;
            if (!concerns_file(watch, event))
                continue;
            ev_now_update(loop);
            if (event->mask & IN_MODIFY)
                ev_timer_stop(loop, &watch->settle);
            else
                ev_timer_again(loop, &watch->settle);
        }
    }
}

static void settled(struct ev_loop *loop, ev_timer *timer, int unused)
{
    struct file_watch *watch = timer->data;
    /* A write may have begun since the loop last looked. */
    read_events(loop, &watch->events, unused);
    if (!ev_is_active(timer))
        return;
    ev_timer_stop(loop, timer);
    watch->saved(watch->context);
}

static bool watch_folder_of(struct file_watch *watch, struct watched *watched, const char *path)
{
    char *copy = duplicate(path);
    const char *slash = strrchr(path, '/');
    snprintf(watched->name, sizeof watched->name, "%s", slash ? slash + 1 : path);
    watched->folder = inotify_add_watch(watch->events.fd, dirname(copy),
                                        IN_CLOSE_WRITE | IN_MOVED_TO | IN_MODIFY);
    free(copy);
    return watched->folder >= 0;
}

struct file_watch *file_watch_start(struct ev_loop *loop, const char *path,
                                    void (*saved)(void *context), void *context,
                                    struct error *error)
{
    struct file_watch *watch = allocate(1, sizeof *watch);
    *watch = (struct file_watch){.loop = loop, .saved = saved, .context = context};
    int fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    ev_io_init(&watch->events, read_events, fd, EV_READ);
    ev_timer_init(&watch->settle, settled, 0, SETTLE_SECONDS);
    watch->events.data = watch->settle.data = watch;

    char target[PATH_MAX];
    if (fd < 0 || !watch_folder_of(watch, &watch->watched[0], path) || !realpath(path, target) ||
        !watch_folder_of(watch, &watch->watched[1], target)) {
        error_set(error, "cannot watch %s: %m", path);
        if (fd >= 0)
            close(fd);
        free(watch);
        return NULL;
    }
    ev_io_start(loop, &watch->events);
    return watch;
}

void file_watch_stop(struct file_watch *watch)
{
    if (!watch)
        return;
    ev_io_stop(watch->loop, &watch->events);
    ev_timer_stop(watch->loop, &watch->settle);
    close(watch->events.fd);
    free(watch);
}
