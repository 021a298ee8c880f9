/* A line on stderr that shows how far a long job is. It appears only on a terminal. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct progress {
    bool enabled, shown;
    int64_t next_ns;
};

/* `data_on_stdout`: stay quiet if stdout is a terminal too, as the two would garble each other. */
struct progress progress_begin(bool data_on_stdout);
/* Cheap enough for every few hundred rows. A negative share is unknown. */
void progress_show(struct progress *progress, const char *doing, double seconds, double share);
void progress_end(struct progress *progress);
