/* A configuration flattened to paths and values as text, which is how two of them are compared. */
#pragma once

#include "config/config.h"

struct listed {
    char *path, *value;
    const char *written; /* the value, or "inherited": what counts when two are compared */
    int preset_length;   /* of the path of the preset that it is part of, or 0 */
    bool is_inherited;   /* from the unit's own tuning */
    const struct param *param;
    bool needs_restart, is_default;
    /* Not a value but the fact that a section is present, or the names in a list. */
    bool is_structure;
    int table_length; /* of the path of the table that it is part of, or 0 */
};

struct listing {
    struct listed *entries; /* in the order of the rows */
    int count;
    const struct listed **by_path;
};

/* Whether a file has to state it. A preset that states a default overrides with it. */
static inline bool listed_is_stated(const struct listed *entry)
{
    return entry->preset_length ? !entry->is_inherited : !entry->is_default;
}

/* `group` holds the row, and `field` is its value. */
bool holds_default(const struct param *group, const struct param *row, const void *field);

struct listing listing_of(const struct config *config);
/* Of a file that may be half edited: what can be read of it. Empty if it is not even YAML. */
struct listing listing_of_draft(const char *text, size_t size);
void listing_free(struct listing *listing);

/* NULL if there is none. `hint` is the likely index. */
const struct listed *listing_find(const struct listing *listing, const char *path, int hint);

/* Appends the table that an entry is part of, as short as YAML can say it. Nothing for others. */
void listing_format_table(const struct listing *listing, const struct listed *member,
                          struct buffer *out);

/* `old` or `new` is NULL for a path that only the other one has. */
typedef void difference_visitor(const struct listed *old, const struct listed *new, void *context);
void listing_compare(const struct listing *old, const struct listing *new, difference_visitor *call,
                     void *context);

/* Fails if going from one to the other needs a restart, and names what does. */
bool config_allows_retune(const struct config *old, const struct config *new, struct error *error);
