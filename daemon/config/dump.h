#pragma once

#include "config/listing.h"

/* Appends YAML that loads to the same configuration, with every default written out. */
void config_dump(const struct config *config, struct buffer *out);

/* Appends only the values that `base` has otherwise, under their keys. A table comes whole. */
void config_dump_differences(const struct config *config, const struct listing *base,
                             struct buffer *out);
