/* The variables that a subsystem's mask gives to the blocks inside it. */
#pragma once

#include "admitctl/matlab/simulink/tree.h"
#include "admitctl/matlab/workspace.h"

/* One for each subsystem on the way to a block. Without a mask its workspace is empty. */
struct mask {
    struct script_workspace workspace;
    struct mask *outer;
    size_t path_size; /* of its subsystem's path, with the slash after it */
    char origin[200];
    bool promotes;
    struct error obstacle; /* why no block inside can be trusted; else empty */
};

/* `path` is the subsystem's. `base` is for the outermost, whose `outer` is NULL. */
void mask_enter(struct mask *mask, const struct model_node *subsystem, const char *path,
                struct mask *outer, struct script_workspace *base);
void mask_leave(struct mask *mask);

/* The value that a mask around the block at `path` sets in its place; NULL if none does. */
const struct script_variable *mask_promoted(const struct mask *mask, const char *path,
                                            const char *parameter);

/* Appends a name or a path on one line: each run of blanks and unprintables is a space. */
void append_one_line(struct buffer *line, const char *utf8);
