/* Takes the actuators' parameters from a Simulink model. */
#pragma once

#include "admitctl/matlab/simulink/tree.h"
#include "admitctl/matlab/workspace.h"

struct model_import {
    const char *name;                   /* the file's, for messages */
    const char *block;                  /* the one that is wanted, or NULL for all */
    struct script_workspace *variables; /* MATLAB's base workspace */
    /* One actuator gives an `actuator:` section, and several give a list of axes. */
    struct buffer *yaml;
    struct buffer *notes; /* a line for each thing that the user should check, also on failure */
};

bool import_model(const struct model_import *import, const struct model_tree *tree,
                  struct error *error);
