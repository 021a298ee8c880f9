/* What a change did, in words. */
#pragma once

#include "admitd/value_store.h"

/* For whoever asked. The log gets the same. */
struct tuning_report {
    struct buffer *changes, *notes;
};

/* Each value's old and new, and as notes any new warnings and the effective mass and damping. */
void report_changes(const struct config *old, const struct config *new,
                    struct tuning_report report);

/* Says that the store has refused these values, and what would come back in their place. */
void report_not_stored(const struct value_store *store, const struct stored_values *values,
                       const struct error *cause, struct buffer *out);

/* Logs where the values that a daemon starts with come from. */
void log_stored_values(const struct value_store *store, const struct stored_values *values);
