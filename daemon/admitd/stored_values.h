/* The values that were set, each with what the file said then, which tells who edited it last. */
#pragma once

#include "config/listing.h"

/* Texts are YAML, as a listing has them. */
struct stored_value {
    char *path, *value;
    char *file_value;
    char *file_table; /* all of the file's table that it is part of; NULL for none or unknown */
    bool is_unused;   /* the file has no axis of its name */
};

/* Start from {0}. It owns its texts. */
struct stored_values {
    int count;
    struct stored_value *at;
};

struct stored_values stored_values_copy(const struct stored_values *values);
void stored_values_free(struct stored_values *values);

/* The index, or -1. */
int stored_values_find(const struct stored_values *values, const char *path);
int stored_values_in_use(const struct stored_values *values);
/* Copies the entry, in place of any that its path has. */
void stored_values_put(struct stored_values *values, const struct stored_value *entry);
/* Removes those at or below the path, and counts them. */
int stored_values_forget(struct stored_values *values, const char *path);

/* The three views of a configuration that a set has to weigh. */
struct edit_views {
    struct listing wanted;  /* what is to run */
    struct listing loaded;  /* the file as it was last accepted */
    struct listing on_disk; /* the file with the edits that have not been loaded; may be empty */
};

/* Makes the wanted values at or below `path`, and all of any table among them, the newest edit. */
void stored_values_take_edit(struct stored_values *values, const char *path,
                             const struct edit_views *views);

/*
 * The newest edit wins: drops those whose key or table has changed in the file, with a line for
 * each. Those of an axis that the file lacks are kept, as unused.
 */
void stored_values_reconcile(struct stored_values *values, const struct listing *file,
                             struct buffer *notes);
