/* The register map as IEC 61131-3 declarations. */
#pragma once

#include "admitctl/map/rows.h"

/*
 * To stdout: a CONFIGURATION with a global variable for each value, and constants for addresses and
 * bit numbers.
 */
void map_print_iec(const struct map_rows *rows, const struct config *config);
