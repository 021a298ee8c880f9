/*
 * set-values.yaml in the state folder. Several configuration files may be run with one state
 * folder, and each has its own values. While that folder cannot be written, a copy in the runtime
 * folder stands in for it. These block on the disk, and belong to the tuning's thread.
 */
#pragma once

#include <stdatomic.h>

#include "admitd/stored_values.h"

struct value_store {
    char *path, *stand_in;
    char *owner; /* the configuration file, as the store names it */
    int others_count;
    struct buffer others; /* the entries of other files, which are only carried along */

    struct stored_values saved; /* what `path` holds for the owner */
    _Atomic bool is_behind;     /* it lacks a change; any thread may read this */
    bool may_be_stale;          /* at the start: it was left so, and no stand-in says by what */
};

void value_store_init(struct value_store *store, const char *state_dir, const char *runtime_dir,
                      const char *config_file);
void value_store_free(struct value_store *store);

/* The newest values there are. A missing file is no values. */
bool value_store_read(struct value_store *store, struct stored_values *values, struct error *error);

/* Makes the store hold these values, unless it does already. */
bool value_store_write(struct value_store *store, const struct stored_values *values,
                       struct error *error);
