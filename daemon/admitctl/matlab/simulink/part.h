/* One XML part of a model, from an .slx archive or from an .mdl text package. */
#pragma once

#include <expat.h>

#include "admitctl/matlab/simulink/tree.h"

struct model_part {
    struct model_tree *tree;
    char path[128];
    XML_Parser parser;
    long depth, size;
    bool refused;
    struct error refusal;
};

/*
 * False for a part that holds no blocks, which needs no end. `encoding` overrides what the XML
 * declares, or is NULL.
 */
bool model_part_begin(struct model_part *part, struct model_tree *tree, const char *path,
                      const char *encoding);
/* A size of 0 says that no more follows. */
bool model_part_feed(struct model_part *part, const char *bytes, size_t size, struct error *error);
void model_part_end(struct model_part *part);
