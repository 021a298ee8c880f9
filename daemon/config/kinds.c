#include "config/kinds.h"

#include "config/arm_devices.h"
#include "config/validate_arm.h"
#include "config/validate_axis.h"
#include "engine/arm/kind.h"
#include "engine/axis/kind.h"

const struct kind_row unit_kinds[] = {
    {&axis_kind, validate_axis, link_axis, NULL, NULL},
    {&arm_kind, validate_arm, link_arm, read_arm_files, arm_bundle},
    {0},
};
