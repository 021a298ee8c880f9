/* The axis's row of unit_kinds. */
#pragma once

#include "config/loader.h"

bool validate_axis(struct loader *loader, struct unit_config *unit);
bool link_axis(struct loader *loader, struct unit_config *unit);
