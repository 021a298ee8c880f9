/* `admitctl check` itself, as a child process, so that the page says just what the command does. */
#pragma once

#include <jansson.h>

#include "base/buffer.h"

/* What its messages call the configuration. */
#define CHECKED_FILE "/dev/stdin"

/* As typed. */
struct check_options {
    const char *unit;                      /* empty for all */
    const char *contact_stiffness, *delay; /* both NULL for no verdict on contact */
};

/* A new object: `report` is its output, and `warnings` what it wrote to stderr. */
json_t *run_check(const struct buffer *yaml, const struct check_options *options);
