/*
 * How configurations reach a build that has no libyaml: as the structs themselves, which x86-64 and
 * arm64 lay out alike. A case is this header, then its axes once for each tuning.
 */
#pragma once

#include "engine/axis/config.h"

#define TUNINGS 3

struct case_header {
    uint64_t axis_size, axis_count;
    double period;
};
