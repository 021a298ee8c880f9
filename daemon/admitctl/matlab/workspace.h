/* The variables of a MATLAB script: each is a known number, or has a reason why it is not. */
#pragma once

#include "base/error.h"

struct script_variable {
    char *name; /* a field is a variable of its own, as in "fin.rate" */
    long line;  /* of the last assignment */
    long order;
    double value;
    char *doubt; /* NULL if the value is known */
    bool doubt_is_inherited;
};

/* Start from {0}. */
struct script_workspace {
    void *tree;
    long assignments;
    const struct script_variable *blamed; /* the doubtful one that the last evaluation met */
};

/* Sets a variable to the value of an expression, or to the reason why that has none. */
void workspace_assign(struct script_workspace *workspace, const char *name, const char *expression,
                      long line);
void workspace_doubt(struct script_workspace *workspace, const char *name, const char *reason,
                     long line);
/* The variable, or a structure around it that was replaced later; NULL if there is neither. */
const struct script_variable *workspace_find(const struct script_workspace *workspace,
                                             const char *name);
void workspace_remove(struct script_workspace *workspace, const char *name);
/* Removes every variable, and frees their memory. */
void workspace_clear(struct script_workspace *workspace);

/* On failure the error gives the first cause, with its line if it lies in a variable. */
bool workspace_evaluate(struct script_workspace *workspace, const char *expression, double *value,
                        struct error *error);
