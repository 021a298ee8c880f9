/* The checks and connections that the tables of any kind of unit need. */
#pragma once

#include "config/loader.h"
#include "model/lookup.h"

/* Of every table in the unit: enough points, and x rising. */
bool check_table_shapes(struct loader *loader, const struct unit_config *unit);

/* For a unit's table that has an `input`: finds that signal, and makes the unit wait for it. */
bool link_table(struct loader *loader, struct unit_config *unit, const struct table_params *table,
                struct signal_ref *signal);
