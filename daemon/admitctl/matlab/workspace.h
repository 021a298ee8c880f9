/* MATLAB variables: each is a known number, or has a reason why it is not. */
#pragma once

#include <stddef.h>

#include "base/error.h"

struct script_variable {
    char *name; /* a field is a variable of its own, as in "fin.rate" */
    long line;  /* of the last assignment; 0 if it has none */
    long order;
    double value;
    char *doubt; /* NULL if the value is known */
    char *text;  /* what it holds instead of a number, if that is known */
    bool doubt_is_inherited, is_cleared;
    bool is_pinned; /* nothing changes it again */
    bool is_used;
};

/* Start from {0}, with the first two fields set if wanted. */
struct script_workspace {
    const char *origin;             /* for messages, where a line number alone is not enough */
    struct script_workspace *outer; /* of a mask: where its other names are found */
    long unseen_line;               /* of a statement that may have made any variable, or 0 */
    long assignments;

    void *tree;
    size_t longest_prefix;
    bool blames_a_variable; /* the last evaluation met a doubtful one */
    char *absent_name;      /* the last name that it looked for, if it found none */
};

/*
 * These three give the variable, or NULL if it is pinned. For the last two, a name that ends in *
 * stands for all variables so far that start with the rest.
 */
struct script_variable *workspace_assign(struct script_workspace *workspace, const char *name,
                                         const char *expression, long line);
struct script_variable *workspace_doubt(struct script_workspace *workspace, const char *name,
                                        const char *reason, long line);
struct script_variable *workspace_clear(struct script_workspace *workspace, const char *name);

/* A mask's parameter, whose expression sees only the outer workspace. */
void workspace_pass_in(struct script_workspace *workspace, const char *name,
                       const char *expression);

/* The variable, or what has put it in doubt since, such as a new structure around it; or NULL. */
struct script_variable *workspace_find(const struct script_workspace *workspace, const char *name);
/* Whether the name is that of a variable or a structure, and so not of a function. */
bool workspace_has(const struct script_workspace *workspace, const char *name);

/* On failure the error gives the first cause, with its line if it lies in a variable. */
bool workspace_evaluate(struct script_workspace *workspace, const char *expression, double *value,
                        struct error *error);

void workspace_free(struct script_workspace *workspace);
