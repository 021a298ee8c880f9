#include "config/dump.h"

#include "schema/value.h"

static void dump_members(const struct param *group, const void *members, int indent,
                         struct buffer *out);

/* Writes the items as mappings, then turns the start of each one's indent into its dash. */
static void dump_items(const struct param *param, const struct list *list, int indent,
                       struct buffer *out)
{
    for (int i = 0; i < list->count; i++) {
        size_t start = out->size;
        dump_members(param, list_item(param, list, i), indent + 2, out);
        if (out->data && out->size > start)
            out->data[start + indent] = '-';
    }
}

static void dump_nested(const struct param *row, const void *field, int indent, struct buffer *out)
{
    struct buffer body = {0};
    if (row->type == PARAM_LIST)
        dump_items(row, field, indent + 2, &body);
    else
        dump_members(row, field, indent + 2, &body);
    if (body.size)
        buffer_printf(out, "%*s%s:\n%s", indent, "", row->key, body.data);
    buffer_free(&body);
}

static void dump_members(const struct param *group, const void *members, int indent,
                         struct buffer *out)
{
    for (const struct param *row = group->members; row->key; row++) {
        const void *field = param_field(row, members);
        if (!param_is_leaf(row)) {
            if (!(row->flags & OPTIONAL) || *(const bool *)field)
                dump_nested(row, field, indent, out);
        } else if (value_is_set(row, field) || param_fallback(group, row)) {
            buffer_printf(out, "%*s%s: ", indent, "", row->key);
            value_format(row, field, out);
            buffer_printf(out, "\n");
        }
    }
}

void config_dump(const struct config *config, struct buffer *out)
{
    dump_members(&config_root, config, 0, out);
}
