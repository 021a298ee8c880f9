/* One parameter's value, from and to text. `field` points at the C type that the row names. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "schema/param.h"

/*
 * Parses and range-checks one scalar; a list of numbers or texts gains it as its last item.
 * On failure the field is unchanged and the error gives the cause, without the place.
 */
bool value_parse(const struct param *param, const char *text, void *field, struct error *error);

void value_unset(const struct param *param, void *field);
bool value_is_set(const struct param *param, const void *field);

/* Appends YAML that reads back as the same value; "null" for one that is unset. */
void value_format(const struct param *param, const void *field, struct buffer *out);

/* Appends the valid values in words, as in "above 0" or "one of ABCD, CDAB"; maybe nothing. */
void value_describe_range(const struct param *param, struct buffer *out);

/* Appends text as a YAML scalar, quoted only where it has to be. */
void yaml_format_text(const char *text, struct buffer *out);

/* Gives every member of a group, or of a list's item, its default. */
void param_set_defaults(const struct param *group, void *members);
