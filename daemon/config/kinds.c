#include "config/kinds.h"

#include "config/validate_axis.h"
#include "engine/axis/kind.h"

const struct kind_row unit_kinds[] = {
    {&axis_kind, validate_axis, link_axis},
    {0},
};
