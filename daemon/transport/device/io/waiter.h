/*
 * One device thread's waiting, on descriptors that do not block. Deadlines are CLOCK_MONOTONIC in
 * nanoseconds. A failure sets errno: ETIMEDOUT, ECANCELED once cut, ECONNRESET at the end of input.
 */
#pragma once

#include <poll.h>
#include <stdatomic.h>
#include <sys/types.h>

#include "base/clock.h"
#include "base/error.h"

struct waiter {
    int cut_fd; /* an eventfd, readable once it is cut */
    _Atomic bool is_cut;
};

bool waiter_open(struct waiter *waiter, struct error *error);
void waiter_close(struct waiter *waiter);
/* From any thread: the wait in progress and all later ones fail at once. */
void waiter_cut(struct waiter *waiter);

/* It looks once even if the deadline has passed. */
bool waiter_await(struct waiter *waiter, int fd, short events, int64_t deadline);
/* False if it is cut first. */
bool waiter_pause(struct waiter *waiter, int64_t ns);

/* At least one byte, or -1. */
ssize_t waiter_read_some(struct waiter *waiter, int fd, void *bytes, size_t size, int64_t deadline);
/* Gives how many came, which is `size` unless it failed. */
size_t waiter_read(struct waiter *waiter, int fd, void *bytes, size_t size, int64_t deadline);
bool waiter_write(struct waiter *waiter, int fd, const void *bytes, size_t size, int64_t deadline);

/* Closes a descriptor that may be -1, and leaves -1. */
void descriptor_drop(int *fd);
