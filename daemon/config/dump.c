#include "config/dump.h"

#include <string.h>

#include "model/lookup.h"
#include "schema/value.h"
#include "schema/walk.h"

/* Of a preset, only what it overrides. */
static void dump_members(const struct param *group, const void *members,
                         const struct preset *preset, int indent, struct buffer *out);

/* Writes the items as mappings, then turns the start of each one's indent into its dash. */
static void dump_items(const struct param *param, const struct list *list, int indent,
                       struct buffer *out)
{
    for (int i = 0; i < list->count; i++) {
        size_t start = out->size;
        const void *item = list_item(param, list, i);
        dump_members(param, item, preset_of_item(param, item), indent + 2, out);
        if (out->data && out->size > start)
            out->data[start + indent] = '-';
    }
}

static void dump_nested(const struct param *row, const void *field, const struct preset *preset,
                        int indent, struct buffer *out)
{
    struct buffer body = {0};
    if (row->type == PARAM_LIST)
        dump_items(row, field, indent + 2, &body);
    else
        dump_members(row, field, preset, indent + 2, &body);
    if (body.size)
        buffer_printf(out, "%*s%s:\n%s", indent, "", row->key, body.data);
    else if (preset && row->type == PARAM_LIST)
        buffer_printf(out, "%*s%s: []\n", indent, "", row->key);
    buffer_free(&body);
}

static void dump_value(const char *key, const struct param *row, const void *field, int indent,
                       struct buffer *out)
{
    buffer_printf(out, "%*s%s: ", indent, "", key);
    value_format(row, field, out);
    buffer_printf(out, "\n");
}

/* Whether a preset replaces all of a table with one number. */
static bool is_one_number(const struct param *table, const struct table_params *members,
                          const struct preset *preset)
{
    for (const struct param *row = table->members; row->key; row++) {
        const void *field = param_field(row, members);
        if (!(row->flags & RESTART) &&
            (is_inherited(preset, field) ||
             (field != &members->y && !holds_default(table, row, field))))
            return false;
    }
    return members->y.count == 1;
}

static void dump_members(const struct param *group, const void *members,
                         const struct preset *preset, int indent, struct buffer *out)
{
    for (const struct param *row = group->members; row->key; row++) {
        const void *field = param_field(row, members);
        if (row->type != PARAM_GROUP && field != preset && is_inherited(preset, field))
            continue;
        if (preset && (row->flags & TABLE) && is_one_number(row, field, preset)) {
            const struct param *y = param_find(row->members, "y");
            dump_value(row->key, y, param_field(y, field), indent, out);
        } else if (!param_is_leaf(row)) {
            if (!(row->flags & OPTIONAL) || *(const bool *)field)
                dump_nested(row, field, preset, indent, out);
        } else if (preset || value_is_set(row, field) || param_fallback(group, row)) {
            dump_value(row->key, row, field, indent, out);
        }
    }
}

void config_dump(const struct config *config, struct buffer *out)
{
    dump_members(&config_root, config, NULL, 0, out);
}

struct comparison {
    struct listing own;
    const struct listing *base;
    struct buffer *out;
};

/* The first value at or below the path that the base has otherwise, or NULL. */
static const struct listed *first_difference(const struct comparison *comparison, const char *path)
{
    for (int i = 0; i < comparison->own.count; i++) {
        const struct listed *own = &comparison->own.entries[i];
        if (own->is_structure || !path_is_within(own->path, path))
            continue;
        const struct listed *base = listing_find(comparison->base, own->path, i);
        if (base ? strcmp(base->written, own->written) != 0 : listed_is_stated(own))
            return own;
    }
    return NULL;
}

static void dump_differing(const struct comparison *comparison, const struct param *group,
                           const void *members, const char *prefix, int indent);

/* Named items go by their names. Others have no key to be found by, so their list comes whole. */
static void dump_differing_list(const struct comparison *comparison, const struct param *row,
                                const struct list *list, const char *path, int indent)
{
    const char *heading = row->key;
    for (int i = 0; i < list->count; i++) {
        const char *item = list_item(row, list, i);
        char item_path[FULL_PATH_SIZE];
        path_of_item(item_path, row, path, row->flags & NAMED_ITEMS ? item : NULL, i);
        if (!first_difference(comparison, item_path))
            continue;
        if (!(row->flags & NAMED_ITEMS)) {
            dump_nested(row, list, NULL, indent, comparison->out);
            return;
        }
        if (heading)
            buffer_printf(comparison->out, "%*s%s:\n", indent, "", heading);
        heading = NULL;
        buffer_printf(comparison->out, "%*s  - name: ", indent, "");
        yaml_format_text(item, comparison->out);
        buffer_printf(comparison->out, "\n");
        dump_differing(comparison, row, item, item_path, indent + 4);
    }
}

static void dump_differing(const struct comparison *comparison, const struct param *group,
                           const void *members, const char *prefix, int indent)
{
    struct buffer *out = comparison->out;
    for (const struct param *row = group->members + !!(group->flags & NAMED_ITEMS); row->key;
         row++) {
        char path[FULL_PATH_SIZE];
        path_extend(path, prefix, row->key);
        const struct listed *differing = first_difference(comparison, path);
        if (row->type == PARAM_LIST) {
            dump_differing_list(comparison, row, param_field(row, members), path, indent);
        } else if (differing && param_is_leaf(row)) {
            buffer_printf(out, "%*s%s: %s\n", indent, "", row->key, differing->written);
        } else if (differing && (row->flags & TABLE)) {
            buffer_printf(out, "%*s%s: ", indent, "", row->key);
            listing_format_table(&comparison->own, differing, out);
            buffer_printf(out, "\n");
        } else if (differing) {
            buffer_printf(out, "%*s%s:\n", indent, "", row->key);
            dump_differing(comparison, row, param_field(row, members), path, indent + 2);
        }
    }
}

void config_dump_differences(const struct config *config, const struct listing *base,
                             struct buffer *out)
{
    struct comparison comparison = {listing_of(config), base, out};
    dump_differing(&comparison, &config_root, config, "", 0);
    listing_free(&comparison.own);
}
