/*
 * Tells when an editor has finished saving a file, by closing it or by renaming another over it,
 * and when a link or a folder on the way to it has been replaced. It belongs to the loop's thread.
 */
#pragma once

#include <ev.h>

#include "base/error.h"

struct file_watch;

/* The path is borrowed. */
struct file_watch *file_watch_start(struct ev_loop *loop, const char *path,
                                    void (*saved)(void *context), void *context,
                                    struct error *error);
/* May be called from `saved`. */
void file_watch_stop(struct file_watch *watch);
