/*
 * How configurations reach a build that has no libyaml: as the structs themselves, which x86-64 and
 * arm64 lay out alike, each followed by whatever it points to. A case is TUNINGS of them in a row.
 */
#pragma once

#include <stdio.h>

#include "engine/unit_config.h"

#define TUNINGS 3

/* Both end the process if a kind of unit is not in cases.c, or the stream fails. */
void tuning_write(const struct engine_config *config, FILE *to);

/* False at the end of the stream. The plans are worked out again, and the memory is never freed. */
bool tuning_read(struct engine_config *config, FILE *from);
