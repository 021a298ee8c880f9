/* Where an input comes from, and the key of `connect` that says so. */
#pragma once

#include "schema/param.h"

struct connection {
    const char *key;
    char from[PATH_SIZE];
};
