/*
 * What matters of a Simulink model, in one shape for all its file formats. A reader opens and
 * closes every node that it meets. Only the actuators and the subsystems around them stay in
 * memory.
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Of the text of a model, after unpacking. */
#define MODEL_MAX_BYTES (256L << 20)
#define MODEL_MAX_DEPTH 200

/* A section, an XML element or attribute, or a parameter. */
struct model_node {
    char *key;
    struct buffer text;
    struct model_node *parent, *first, *last, *next, *previous;
    struct model_node *part; /* of a System that only refers to another: that one */
    bool is_referred_to;
};

/* Start from {0}. The root's children are the Model, and each System that has a part of its own. */
struct model_tree {
    struct model_node root, *open;
    long depth, ignored_depth;
    bool has_system;
};

/* False if it is nested too deeply. */
bool model_open(struct model_tree *tree, const char *key, struct error *error);
void model_append(struct model_tree *tree, const char *text, size_t size);
void model_close(struct model_tree *tree);

/* After the last part: joins the systems that refer to one another. */
bool model_link(struct model_tree *tree, struct error *error);
void model_free(struct model_tree *tree);

/* The last child with that key, or NULL. `node` may be NULL. */
const struct model_node *model_child(const struct model_node *node, const char *key);
/* Its text, or "". */
const char *model_value(const struct model_node *node, const char *key);

/* Where a model keeps variables of its own. */
#define MODEL_VARIABLE_SOURCES                                                                     \
    "PreLoadFcn PostLoadFcn InitFcn ModelWorkspace WSMdlFileData WSMATLABCode WSSourceFileName "   \
    "DataDictionary LoadFcn StartFcn"
