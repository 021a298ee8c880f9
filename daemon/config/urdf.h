/* From a URDF file to an arm's chain: the joints between its base and flange links. */
#pragma once

#include "base/error.h"
#include "model/arm/params.h"

/*
 * Fills params->chain, which param_free_lists frees, for params->base and params->flange. On
 * failure `key` is the arm's key that is at fault: "urdf", "base" or "flange". The error names the
 * file, and the line if the fault is in it.
 */
bool urdf_load(const char *path, struct arm_params *params, const char **key, struct error *error);

/* The same for a file's bytes. `name` is for messages. */
bool urdf_parse(const char *name, const char *bytes, size_t size, struct arm_params *params,
                const char **key, struct error *error);
