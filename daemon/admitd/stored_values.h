/* The values that were set, and the file in the state folder that keeps them. */
#pragma once

#include "config/listing.h"

/* Several configuration files may be run with one state folder, and each has its own values. */
struct value_store {
    char *path;
    char *owner; /* the configuration file, as the store names it */
    int others_count;
    struct buffer others; /* the entries of other files, which are only carried along */
};

void value_store_init(struct value_store *store, const char *state_dir, const char *config_file);
void value_store_free(struct value_store *store);

struct stored_values {
    int count;
    struct setting *settings;
    char **file_values; /* what the user's YAML said when each was set */
};

/* A missing file is no values. */
bool stored_values_read(struct stored_values *values, struct value_store *store,
                        struct error *error);
void stored_values_format(const struct stored_values *values, const struct value_store *store,
                          struct buffer *out);

struct stored_values stored_values_copy(const struct stored_values *values);
void stored_values_free(struct stored_values *values);

/* The index, or -1. */
int stored_values_find(const struct stored_values *values, const char *path);
/* Replaces any value that the path has. */
void stored_values_put(struct stored_values *values, const char *path, const char *value,
                       const char *file_value);
void stored_values_remove(struct stored_values *values, int index);

/* The newest edit wins: drops those whose key has changed in the file, with a line for each. */
void stored_values_drop_outdated(struct stored_values *values, const struct listing *file,
                                 struct buffer *notes);
