/* Takes the Simulink actuator's parameters from a MATLAB script. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/*
 * Appends the `actuator:` section of an axis to `yaml`, and to `notes` a line for each thing that
 * the user should check. `name` is for messages.
 */
bool import_script(const char *name, const char *utf8, struct buffer *yaml, struct buffer *notes,
                   struct error *error);
