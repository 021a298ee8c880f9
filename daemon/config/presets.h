/*
 * A unit's presets, from the file to tunings that the tick can switch to. Each is a whole copy of
 * the unit's configuration, in which the values that it does not override are the unit's own.
 */
#pragma once

#include "config/loader.h"

/* Written for a value or a table in a preset: it is not overridden. */
#define INHERITED "inherited"

/* The kind's rows and then `presets`. Once for each kind, before main() starts. */
const struct param *rows_with_presets(const struct unit_kind *kind);

/* Says whether a value, a list, or all of a table is the preset's own. `field` lies in it. */
void preset_mark(struct preset *preset, const struct param *param, const void *field,
                 bool overrides);

/* Fills in what the presets do not override. */
bool presets_inherit(struct loader *loader);

/* The last stage of loading: checks and prepares each preset as its unit was. */
bool presets_validate(struct loader *loader);
