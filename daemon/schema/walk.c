#include "schema/walk.h"

#include <stdio.h>
#include <string.h>

void path_extend(char path[FULL_PATH_SIZE], const char *prefix, const char *key)
{
    snprintf(path, FULL_PATH_SIZE, "%.150s%s%.100s", prefix, *prefix ? "/" : "", key);
}

void path_of_item(char path[FULL_PATH_SIZE], const struct param *list, const char *list_path,
                  const char *name, int index)
{
    if (name && *name && (list->flags & NAMED_ITEMS)) {
        path_extend(path, list->flags & ROOT_ITEMS ? "" : list_path, name);
    } else {
        char number[16];
        snprintf(number, sizeof number, "%d", index + 1);
        path_extend(path, list_path, number);
    }
}

bool path_is_within(const char *path, const char *prefix)
{
    size_t length = strlen(prefix);
    return length == 0 ||
           (strncmp(path, prefix, length) == 0 && (path[length] == '\0' || path[length] == '/'));
}

struct walk {
    visitor *call;
    void *context;
};

static void walk_members(const struct walk *walk, const struct param *group, const void *members,
                         const char *prefix, bool needs_restart, struct preset *preset)
{
    for (const struct param *row = group->members; row->key; row++) {
        void *field = param_field(row, members);
        struct preset *holder = field == preset ? NULL : preset;
        if (((row->flags & OPTIONAL) && !*(bool *)field) || (holder && (row->flags & RESTART)))
            continue;

        char path[FULL_PATH_SIZE];
        path_extend(path, prefix, row->key);
        struct visit visit = {path,  row, group, field, needs_restart || (row->flags & RESTART),
                              holder};
        walk->call(&visit, walk->context);

        if (row->type == PARAM_GROUP)
            walk_members(walk, row, field, path, visit.needs_restart, preset);
        if (row->type != PARAM_LIST || is_inherited(preset, field))
            continue;
        for (int i = 0; i < ((struct list *)field)->count; i++) {
            const char *item = list_item(row, field, i);
            char item_path[FULL_PATH_SIZE];
            path_of_item(item_path, row, path, row->flags & NAMED_ITEMS ? item : NULL, i);
            walk_members(walk, row, item, item_path, visit.needs_restart,
                         preset_of_item(row, item));
        }
    }
}

void param_walk(const struct param *group, const void *members, const char *prefix, visitor *call,
                void *context)
{
    walk_members(&(struct walk){call, context}, group, members, prefix, false,
                 preset_of_item(group, members));
}
