/* Takes the Simulink actuator's parameters from a MATLAB script. */
#pragma once

#include "admitctl/matlab/workspace.h"
#include "base/buffer.h"

/*
 * Appends the `actuator:` section of an axis to `yaml`, and to `notes` a line for each thing that
 * the user should check. The script starts from `workspace`. `name` is for messages.
 */
bool import_script(const char *name, const char *utf8, struct script_workspace *workspace,
                   struct buffer *yaml, struct buffer *notes, struct error *error);
