/* The arm: a wrench at the tool point in, and a setpoint for each joint, or a pose, out. */
#pragma once

#include "engine/arm/config.h"

extern const struct unit_kind arm_kind;
