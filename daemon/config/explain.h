/* Faults and warnings in words. Only names are taken from the configuration. */
#pragma once

#include "config/config.h"
#include "engine/states.h"

/* Appends "fault 1 (stale input): ..." with the cause and what to do. */
void explain_fault(const struct config *config, int unit, int fault, double detail,
                   struct buffer *out);

/* "modbus", "shm", "none" or a device's name. */
const char *source_name(const struct config *config, int source);

struct unit_counts {
    char text[MAX_KINDS * (NAME_SIZE + 8)];
};

/* As in "2 axes, 1 arm". */
struct unit_counts count_units(const struct config *config);

/* Appends a warning in words. `signals` are the unit's own. */
void explain_warning(const struct unit_config *unit, const double *signals, int warning,
                     struct buffer *out);
