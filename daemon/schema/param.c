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

int preset_override_index(const struct preset *preset, const void *field)
{
    for (int i = 0; i < preset->override_count; i++)
        if ((const char *)preset + preset->overrides[i].offset == field)
            return i;
    return -1;
}

static void free_lists(const struct param *group, void *members, const struct preset *preset)
{
    for (const struct param *row = group->members; row->key; row++) {
        void *field = param_field(row, members);
        if (row->type == PARAM_GROUP) {
            free_lists(row, field, preset);
        } else if (row->type == PARAM_LIST && !is_inherited(preset, field)) {
            struct list *list = field;
            for (int i = 0; i < list->count; i++)
                param_free_lists(row, list_item(row, list, i));
            free(list->items);
            *list = (struct list){0};
        }
    }
}

void param_free_lists(const struct param *group, void *members)
{
    free_lists(group, members, preset_of_item(group, members));
}
