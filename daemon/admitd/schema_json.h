/* What a configuration has, with units, ranges and help, for a program that shows it. */
#pragma once

#include <jansson.h>

#include "config/config.h"

/* Each returns a new reference. */

/* The period, the units, each kind's signals, and the names of states, faults and warnings. */
json_t *signals_json(const struct config *config);

/* The sections and values of one unit in the order of their rows; with NULL, those of no unit. */
json_t *parameters_json(const struct config *config, const char *unit);

/* Takes text that is not UTF-8 too, which json_string refuses. */
json_t *text_json(const char *text);

/* Appends the value as compact text, and gives up the reference. */
void json_append_to(struct buffer *out, json_t *value);
