#include "schema/param.h"

#include <stdlib.h>
#include <string.h>

const struct param *param_find(const struct param *rows, const char *key)
{
    for (; rows->key; rows++)
        if (strcmp(rows->key, key) == 0 || (rows->alias && strcmp(rows->alias, key) == 0))
            return rows;
    return NULL;
}

const char *param_fallback(const struct param *group, const struct param *member)
{
    if (group && group->member_default.key && strcmp(group->member_default.key, member->key) == 0)
        return group->member_default.value;
    return member->fallback;
}

void param_free_lists(const struct param *group, void *members)
{
    for (const struct param *row = group->members; row->key; row++) {
        if (row->type == PARAM_GROUP) {
            param_free_lists(row, param_field(row, members));
        } else if (row->type == PARAM_LIST) {
            struct list *list = param_field(row, members);
            for (int i = 0; i < list->count; i++)
                param_free_lists(row, list_item(row, list, i));
            free(list->items);
            *list = (struct list){0};
        }
    }
}
