#pragma once

#include "config/config.h"

/* Appends YAML that loads to the same configuration, with every default written out. */
void config_dump(const struct config *config, struct buffer *out);
