#include "support/arm_params.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "config/urdf.h"
#include "schema/value.h"

static const struct param root = {.key = "arm", .type = PARAM_GROUP, .members = arm_rows};

static __attribute__((noreturn)) void give_up(const char *what, const char *why)
{
    fprintf(stderr, "%s: %s\n", what, why);
    abort();
}

static void *list_entry(const struct param *row, struct list *list, int number)
{
    if (number > list->count) {
        list->items = reallocate(list->items, ++list->count, row->size);
        memset(list_item(row, list, number - 1), 0, row->size);
        param_set_defaults(row, list_item(row, list, number - 1));
    }
    return list_item(row, list, number - 1);
}

static void set_one(struct arm_params *params, char *path, char *values)
{
    const struct param *row = &root;
    void *field = params;
    for (const char *key; (key = strtok_r(path, "/ ", &path));) {
        if (!row->members || !(row = param_find(row->members, key)))
            give_up(key, "unknown key");
        field = param_field(row, field);
        if (row->flags & OPTIONAL)
            *(bool *)field = true;
        if (row->type == PARAM_LIST)
            field = list_entry(row, field, (int)strtol(path, &path, 10));
    }
    struct error error;
    value_unset(row, field);
    for (const char *word; (word = strtok_r(values, " ", &values));)
        if (!value_parse(row, word, field, &error))
            give_up(row->key, error.text);
}

void arm_params_change(struct arm_params *params, const char *settings)
{
    char *copy = duplicate(settings), *rest = copy;
    for (char *setting; (setting = strtok_r(rest, ";", &rest));) {
        char *path = strsep(&setting, "=");
        if (setting)
            set_one(params, path, setting);
    }
    free(copy);

    struct error error;
    const char *key;
    if (params->urdf[0] && !params->chain.count && !urdf_load(params->urdf, params, &key, &error))
        give_up(key, error.text);
}

struct arm_params *arm_params_create(const char *settings)
{
    struct arm_params *params = allocate(1, sizeof *params);
    param_set_defaults(&root, params);
    arm_params_change(params, settings);
    return params;
}

void arm_params_free(struct arm_params *params)
{
    param_free_lists(&root, params);
    free(params);
}
