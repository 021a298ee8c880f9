#pragma once

#include <stdint.h>

#include "schema/param.h"

/* Equal for two structs of a group exactly when all their values are. It allocates. */
uint64_t param_hash(const struct param *group, const void *members);
