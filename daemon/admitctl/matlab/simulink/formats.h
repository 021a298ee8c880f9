/* The readers of a model's file. Each fills an empty tree, which the caller always frees. */
#pragma once

#include "admitctl/matlab/simulink/tree.h"

/* A zip archive of XML parts. */
bool slx_read(const char *path, struct model_tree *tree, struct error *error);

/* Nested text, or a text package of the same parts as in an .slx. */
bool mdl_read(const char *path, struct model_tree *tree, struct error *error);
