/* The seven values that cross from Simulink's actuator block, and their YAML. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "model/actuator/params.h"

/* They are the first of actuator_rows, and each row's alias is the block's name for it. */
#define BLOCK_VALUES 7

enum block_kind {
    OTHER_BLOCK,
    NONLINEAR_ACTUATOR,
    LINEAR_ACTUATOR, /* some of the same names, and no limits */
};

/* By a library path such as "aerolibactuator/Nonlinear Second-Order Actuator". */
enum block_kind block_kind_of(const char *source);

/* The index of a parameter, in any case; negative if it is none of the seven. */
int block_value_named(const char *name);

/* What the block has where nothing sets a value, and what the YAML key has. */
double block_default(int index);
double yaml_default(int index);

/* Whether the actuator can take the value. One that means "no limit" becomes infinite. */
bool section_check_value(int index, double *value, struct error *error);

/* Appends the `actuator:` section of an axis, without the values that are NaN. */
bool section_write(const double values[BLOCK_VALUES], struct buffer *yaml, struct error *error);
