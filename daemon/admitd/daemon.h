/* The daemon's life: start its parts in order, serve until told to stop, and stop in order. */
#pragma once

#include "base/error.h"

struct daemon_options {
    const char *file, *runtime_dir, *state_dir;
};

/* False if it could not start. SIGTERM, SIGINT and SIGHUP must be blocked. */
bool daemon_run(const struct daemon_options *options, struct error *error);
