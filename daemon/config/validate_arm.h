/* The arm's row of unit_kinds. */
#pragma once

#include "config/loader.h"

bool read_arm_files(struct loader *loader, struct unit_config *unit);
bool validate_arm(struct loader *loader, struct unit_config *unit);
bool link_arm(struct loader *loader, struct unit_config *unit);
