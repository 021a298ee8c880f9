/* The same arm in KDL. */
#pragma once

#include "kdl/kdl_arm.h"
#include "model/arm/params.h"

/* For the caller to give to kdl_destroy. */
struct kdl_arm *twin_of(const struct arm_params *params);
