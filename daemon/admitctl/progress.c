#include "admitctl/progress.h"

#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"

#define INTERVAL_NS (200 * NS_PER_MS)

struct progress progress_begin(bool data_on_stdout)
{
    return (struct progress){.enabled = isatty(STDERR_FILENO) &&
                                        !(data_on_stdout && isatty(STDOUT_FILENO)),
                             .next_ns = clock_now() + INTERVAL_NS};
}

void progress_show(struct progress *progress, const char *doing, double seconds, double share)
{
    if (!progress->enabled || clock_now() < progress->next_ns)
        return;
    progress->next_ns = clock_now() + INTERVAL_NS;
    progress->shown = true;
    fprintf(stderr, "\r\033[K%s %.1f s", doing, seconds);
    if (share >= 0)
        fprintf(stderr, " (%.0f%%)", 100 * share);
}

void progress_end(struct progress *progress)
{
    if (progress->shown)
        fputs("\r\033[K", stderr);
    progress->shown = false;
}
