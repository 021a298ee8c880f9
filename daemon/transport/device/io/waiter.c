#include "transport/device/io/waiter.h"

#include <sys/eventfd.h>
#include <unistd.h>

bool waiter_open(struct waiter *waiter, struct error *error)
{
    *waiter = (struct waiter){.cut_fd = eventfd(0, EFD_CLOEXEC)};
    return waiter->cut_fd >= 0 || FAIL(error, "cannot create an eventfd: %m");
}

void waiter_close(struct waiter *waiter)
{
    descriptor_drop(&waiter->cut_fd);
}

void waiter_cut(struct waiter *waiter)
{
    atomic_store(&waiter->is_cut, true);
    eventfd_write(waiter->cut_fd, 1);
}

bool waiter_await(struct waiter *waiter, int fd, short events, int64_t deadline)
{
    struct pollfd watched[] = {{.fd = fd, .events = events},
                               {.fd = waiter->cut_fd, .events = POLLIN}};
    int ready;
    do {
        int64_t left = deadline - clock_now();
        struct timespec patience = to_timespec(left > 0 ? left : 0);
        ready = ppoll(watched, COUNT_OF(watched), &patience, NULL);
    } while (ready < 0 && errno == EINTR);
    if (ready > 0 && !watched[1].revents)
        return true;
    if (ready >= 0)
        errno = ready ? ECANCELED : ETIMEDOUT;
    return false;
}

bool waiter_pause(struct waiter *waiter, int64_t ns)
{
    waiter_await(waiter, -1, 0, clock_now() + ns);
    return !atomic_load(&waiter->is_cut);
}

ssize_t waiter_read_some(struct waiter *waiter, int fd, void *bytes, size_t size, int64_t deadline)
{
    while (waiter_await(waiter, fd, POLLIN, deadline)) {
        ssize_t count = read(fd, bytes, size);
        if (count > 0)
            return count;
        if (count == 0)
            errno = ECONNRESET;
        if (errno != EAGAIN)
            break;
    }
    return -1;
}

size_t waiter_read(struct waiter *waiter, int fd, void *bytes, size_t size, int64_t deadline)
{
    size_t done = 0;
    for (ssize_t count; done < size; done += count)
        if ((count = waiter_read_some(waiter, fd, (char *)bytes + done, size - done, deadline)) < 0)
            break;
    return done;
}

bool waiter_write(struct waiter *waiter, int fd, const void *bytes, size_t size, int64_t deadline)
{
    if (atomic_load(&waiter->is_cut)) {
        errno = ECANCELED;
        return false;
    }
    for (size_t done = 0; done < size;) {
        ssize_t count = write(fd, (const char *)bytes + done, size - done);
        if (count >= 0)
            done += count;
        else if (errno != EAGAIN || !waiter_await(waiter, fd, POLLOUT, deadline))
            return false;
    }
    return true;
}

void descriptor_drop(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}
