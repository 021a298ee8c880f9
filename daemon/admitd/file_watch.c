#include "admitd/file_watch.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"

/* Some editors close the file once empty, and write it a moment later. */
#define SETTLE_SECONDS 0.1
#define MOST_LINKS 40 /* as in the kernel */

#define REPLACED (IN_CREATE | IN_MOVED_TO)
#define WRITTEN (IN_MODIFY | IN_CLOSE_WRITE)

/*
 * Each name on the way to the file, through every link. Its folder is what is watched, since a
 * rename replaces the thing itself.
 */
struct route {
    int count;
    struct step {
        int watch; /* of the folder; -1 if that cannot be read */
        char *path;
        const char *name; /* the end of `path` */
    } * steps;
};

struct file_watch {
    struct ev_loop *loop;
    ev_io events;
    ev_timer settle;
    const char *path;
    struct route route;
    void (*saved)(void *context);
    void *context;
};

static struct step add_step(struct route *route, int fd, const char *folder, const char *name,
                            bool is_last)
{
    struct step step = {
        inotify_add_watch(fd, folder, IN_MASK_ADD | REPLACED | (is_last ? WRITTEN : 0)),
        path_join(folder, name), NULL};
    step.name = strrchr(step.path, '/') + 1;
    route->steps = grow_for_one(route->steps, route->count, sizeof step);
    return route->steps[route->count++] = step;
}

/* Walks the path as the kernel does, but keeps the links that realpath would pass over. */
static struct route trace_route(int fd, const char *path)
{
    struct route route = {0};
    char *text = duplicate(path), *rest = text, target[PATH_MAX];
    const char *folder = *path == '/' ? "/" : ".";
    for (int links = 0; rest && links <= MOST_LINKS;) {
        const char *name = strsep(&rest, "/");
        if (!*name)
            continue;
        struct step step = add_step(&route, fd, folder, name, !rest);
        ssize_t length = readlink(step.path, target, sizeof target);
        if (length <= 0) {
            folder = step.path;
            continue;
        }
        struct buffer longer = {0};
        buffer_printf(&longer, "%.*s%s%s", (int)length, target, rest ? "/" : "", rest ? rest : "");
        free(text);
        text = rest = longer.data;
        folder = *target == '/' ? "/" : folder;
        links++;
    }
    free(text);
    return route;
}

static const struct step *find_step(const struct route *route, int watch, const char *name)
{
    for (int i = 0; i < route->count; i++)
        if (route->steps[i].watch == watch && (!name || strcmp(route->steps[i].name, name) == 0))
            return &route->steps[i];
    return NULL;
}

static void change_route(struct file_watch *watch, struct route route)
{
    for (int i = 0; i < watch->route.count; i++) {
        if (!find_step(&route, watch->route.steps[i].watch, NULL))
            inotify_rm_watch(watch->events.fd, watch->route.steps[i].watch);
        free(watch->route.steps[i].path);
    }
    free(watch->route.steps);
    watch->route = route;
}

static void take_event(struct file_watch *watch, const struct inotify_event *event)
{
    const struct step *step = event->len ? find_step(&watch->route, event->wd, event->name) : NULL;
    if (!step && !(event->mask & IN_Q_OVERFLOW))
        return;
    /* A link or a folder is complete once it is there; a new file is yet to be written. */
    struct stat status;
    bool is_being_written = (event->mask & IN_MODIFY) ||
                            (step && (event->mask & IN_CREATE) && lstat(step->path, &status) == 0 &&
                             S_ISREG(status.st_mode) && status.st_nlink == 1);
    ev_now_update(watch->loop);
    if (is_being_written)
        ev_timer_stop(watch->loop, &watch->settle);
    else
        ev_timer_again(watch->loop, &watch->settle);
}

/* Only those that are there now: a busy folder must not keep the loop from its other work. */
static void read_events(struct ev_loop *loop, ev_io *io, int unused)
{
    (void)loop, (void)unused;
    _Alignas(struct inotify_event) char block[4096];
    int waiting = 0;
    ioctl(io->fd, FIONREAD, &waiting);
    for (ssize_t size; waiting > 0 && (size = read(io->fd, block, sizeof block)) > 0;) {
        waiting -= (int)size;
        for (const char *at = block; at < block + size;) {
            const struct inotify_event *event = (const struct inotify_event *)at;
            at += sizeof *event + event->len;
            take_event(io->data, event);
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
    change_route(watch, trace_route(watch->events.fd, watch->path));
    watch->saved(watch->context);
}

struct file_watch *file_watch_start(struct ev_loop *loop, const char *path,
                                    void (*saved)(void *context), void *context,
                                    struct error *error)
{
    int fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (fd < 0) {
        error_set(error, "cannot watch %s: %m", path);
        return NULL;
    }
    struct file_watch *watch = allocate(1, sizeof *watch);
    *watch = (struct file_watch){.loop = loop,
                                 .path = path,
                                 .route = trace_route(fd, path),
                                 .saved = saved,
                                 .context = context};
    ev_io_init(&watch->events, read_events, fd, EV_READ);
    ev_timer_init(&watch->settle, settled, 0, SETTLE_SECONDS);
    watch->events.data = watch->settle.data = watch;
    ev_io_start(loop, &watch->events);
    if (watch->route.count && watch->route.steps[watch->route.count - 1].watch >= 0)
        return watch;
    error_set(error,
              "cannot watch %s: its folder cannot be read, or fs.inotify.max_user_watches is "
              "used up",
              path);
    file_watch_stop(watch);
    return NULL;
}

void file_watch_stop(struct file_watch *watch)
{
    if (!watch)
        return;
    ev_io_stop(watch->loop, &watch->events);
    ev_timer_stop(watch->loop, &watch->settle);
    change_route(watch, (struct route){0});
    close(watch->events.fd);
    free(watch);
}
