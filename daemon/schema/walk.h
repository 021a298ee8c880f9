/* Visits the parameters of a described struct, each under its path. */
#pragma once

#include "schema/param.h"

#define FULL_PATH_SIZE 256

struct visit {
    const char *path;
    const struct param *param;
    const struct param *group; /* the group or list that holds it */
    void *field;
    bool needs_restart;
    struct preset *preset; /* that it is part of, or NULL; none for the preset's name */
};

typedef void visitor(const struct visit *visit, void *context);

/*
 * In the order of the rows, a group or list before its members. An optional group that is absent
 * is skipped, and so are the items of a list that a preset inherits and what it cannot override.
 * `prefix` is the path of `members` itself, "" at the top.
 */
void param_walk(const struct param *group, const void *members, const char *prefix, visitor *call,
                void *context);

/* "prefix/key", or the key alone after an empty prefix. */
void path_extend(char path[FULL_PATH_SIZE], const char *prefix, const char *key);

/* An item's path, from its list's. An item with no name has its number, counted from 1. */
void path_of_item(char path[FULL_PATH_SIZE], const struct param *list, const char *list_path,
                  const char *name, int index);

/* Whether `path` is `prefix` or lies below it. */
bool path_is_within(const char *path, const char *prefix);
