/* What a script gives to Simulink blocks, through add_block and set_param. */
#pragma once

#include "admitctl/matlab/section.h"
#include "admitctl/matlab/statement.h"
#include "admitctl/matlab/workspace.h"

struct block_setting {
    long line; /* 0: there is none */
    bool is_doubt;
    char *text; /* an expression, which Simulink evaluates after the script, or the doubt */
};

struct script_block {
    char *path; /* or, where that is not known, a stand-in that is equal only for one block */
    struct script_block *next;
    long line;            /* of its first mention */
    enum block_kind kind; /* as far as add_block has told */
    bool is_added, source_is_doubtful;
    struct block_setting settings[BLOCK_VALUES];
};

/* Start from {0}. */
struct script_blocks {
    struct script_block *first, *last;
    struct block_setting doubt; /* a statement that may have set anything on any block */
    long setting_line;          /* the first that sets one of the values, or may; or 0 */
    long added;
    void *by_path;
};

/*
 * Takes in a statement before it changes the workspace. `condition` says why it may not run, or is
 * NULL. For "h = add_block(...)" it gives the block's path, for the caller to free.
 */
char *script_blocks_follow(struct script_blocks *blocks, const struct script_statement *statement,
                           struct script_workspace *workspace, const char *condition,
                           long return_line);

/* For code that is out of sight: it puts the settings so far in doubt, or `for_good` all. */
void script_blocks_doubt(struct script_blocks *blocks, const char *reason, long line,
                         bool for_good);

void script_blocks_free(struct script_blocks *blocks);
