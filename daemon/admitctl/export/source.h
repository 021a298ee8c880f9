/* An actuator as source code for another tool, filled into the files in templates/. */
#pragma once

#include "base/buffer.h"
#include "model/actuator/actuator.h"

struct export_target {
    const char *name;
    const char *text; /* the template, in which @key@ stands for a value */
};

/* Ends with {0}. */
extern const struct export_target export_targets[];

/* NULL if there is none of that name. */
const struct export_target *export_target_find(const char *name);

/* Appends one source file. `axis_name` may hold any bytes; `params` have been validated. */
void export_source(const struct export_target *target, const char *axis_name,
                   const struct actuator_params *params, double sample_time, struct buffer *source);
