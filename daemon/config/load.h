/* From a file's text to a configuration. These allocate and may read files: not for the tick. */
#pragma once

#include "config/config.h"

/* NULL on failure; the error reads "FILE:LINE:COLUMN: key path: cause". */
struct config *config_load(const struct config_source *source, struct error *error);
struct config *config_load_file(const char *path, enum strictness strictness, struct error *error);

/* The values only, each in range but not checked against each other. The engine cannot run it. */
struct config *config_read_values(const struct config_source *source, struct error *error);

void config_free(struct config *config);
