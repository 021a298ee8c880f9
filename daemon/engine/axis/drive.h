/* What a gate needs to know of an axis's positions: the kind's functions of the same names. */
#pragma once

#include "engine/axis/config.h"

struct motion_limits axis_motion_limits(const struct engine_config *config,
                                        struct signal_ref position);
bool axis_whereabouts(const struct engine_config *config, struct signal_ref position,
                      struct signal_ref *input);
