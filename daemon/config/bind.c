#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "config/loader.h"
#include "config/paths.h"
#include "config/presets.h"
#include "model/lookup.h"
#include "schema/nearest.h"
#include "schema/value.h"

/* A top-level key whose content is only there to be aliased. */
#define TEMPLATES_KEY "templates"
#define SUSPECT_SECONDS 10

#define REFUSE_AT(loader, node, path, ...)                                                         \
    (error_set((loader)->error, __VA_ARGS__), loader_locate(loader, (node)->place, path), false)

static bool bind_value(struct loader *loader, const struct param *param, const struct node *node,
                       void *field, const char *path);

static const char *kind_words(const struct node *node)
{
    return node->kind == NODE_SCALAR     ? "a single value"
           : node->kind == NODE_SEQUENCE ? "a list"
                                         : "a mapping";
}

static void note_tag(struct loader *loader, const struct node *node, const char *path)
{
    if (node->tag)
        loader_warn(loader, path, "", "the tag %s is ignored, and the value taken as it stands",
                    node->tag);
}

/* Other readers of YAML take 010 for 8, and the resolver does so in an address. */
static void note_octal(struct loader *loader, const struct param *param, const struct node *node,
                       const char *path)
{
    const char *text = node->text;
    char host[INET_ADDRSTRLEN];
    bool is_number = param->type == PARAM_NUMBER || param->type == PARAM_NUMBERS ||
                     param->type == PARAM_INTEGER || param->type == PARAM_DURATION;
    if (is_number && node->plain && looks_octal(text + (*text == '-' || *text == '+'), ""))
        loader_warn(loader, path, "",
                    "%.20s is read as the decimal %ld, not as the octal %ld; drop the leading zero",
                    text, strtol(text, NULL, 10), strtol(text, NULL, 8));
    if (param->type == PARAM_TEXT && strcmp(param->key, "address") == 0 &&
        endpoint_has_octal_host(text, host))
        loader_warn(loader, path, "",
                    "a leading zero makes a part octal, so this host is %s; drop the zero", host);
}

static bool bind_scalar(struct loader *loader, const struct param *param, const struct node *node,
                        void *field, const char *path)
{
    if (node->kind != NODE_SCALAR)
        return REFUSE_AT(loader, node, path, "a single value is needed, not %s", kind_words(node));
    if (node_is_null(node))
        return REFUSE_AT(loader, node, path, "the value is missing");
    if (!value_parse(param, node->text, field, loader->error)) {
        loader_locate(loader, node->place, path);
        return false;
    }
    note_octal(loader, param, node, path);
    /* A watchdog of 250 is as good as none. */
    if (param->type == PARAM_DURATION && *(double *)field >= SUSPECT_SECONDS &&
        !strpbrk(node->text, "sS"))
        loader_warn(loader, path, "", "%.20s with no unit means seconds; write %.20ss or %.20sms",
                    node->text, node->text, node->text);
    return true;
}

static bool is_digits(const char *text)
{
    return *text && !text[strspn(text, "0123456789")];
}

/* [0, 0,5] parses as three numbers. Commas with and without a space after them give it away. */
static const struct node *likely_decimal_comma(const struct node *sequence)
{
    const struct node *suspect = NULL;
    bool spaced = false;
    for (int i = 1; i < sequence->count; i++) {
        const struct node *left = sequence->pairs[i - 1].value, *right = sequence->pairs[i].value;
        if (left->kind != NODE_SCALAR || right->kind != NODE_SCALAR)
            return NULL;
        if (right->place.line != left->place.line || right->place.column != left->end_column + 1)
            spaced = true;
        else if (is_digits(left->text + (left->text[0] == '-')) && is_digits(right->text))
            suspect = left;
    }
    return spaced ? suspect : NULL;
}

static bool bind_several(struct loader *loader, const struct param *param, const struct node *node,
                         void *field, const char *path)
{
    value_unset(param, field);
    if (node->kind != NODE_SEQUENCE)
        return bind_scalar(loader, param, node, field, path);

    const struct node *suspect = param->type == PARAM_NUMBERS ? likely_decimal_comma(node) : NULL;
    if (suspect)
        return REFUSE_AT(loader, suspect, path,
                         "the comma after %.60s may be a decimal comma; write a point there, or a "
                         "space after it",
                         suspect->text);
    for (int i = 0; i < node->count; i++) {
        note_tag(loader, node->pairs[i].value, path);
        if (!bind_scalar(loader, param, node->pairs[i].value, field, path))
            return false;
    }
    return true;
}

/* Counts the sections that have this key, and gives the last of them. */
static int find_homes(const struct param *group, const char *key, const struct param **home)
{
    int count = 0;
    if (param_find(group->members, key)) {
        *home = group;
        count++;
    }
    for (const struct param *row = group->members; row->key; row++)
        count += param_is_leaf(row) || (row->flags & PRESET_ITEMS) ? 0 : find_homes(row, key, home);
    return count;
}

static bool refuse_key_in_preset(struct loader *loader, const struct param *presets,
                                 const struct node *key, const char *path)
{
    struct buffer keys = {0};
    for (const struct param *row = presets->members; row->key; row++)
        buffer_printf(&keys, "%s%s", !keys.size ? "" : row[1].key ? ", " : " and ", row->key);
    error_set(loader->error, "unknown key in a preset, which can have only %s", keys.data);
    loader_locate(loader, key->place, path);
    buffer_free(&keys);
    return false;
}

static bool refuse_unknown_key(struct loader *loader, const struct param *group,
                               const struct node *key, const char *path)
{
    if (is_digits(key->text))
        return REFUSE_AT(loader, key, path,
                         "unknown key; if the comma before it is a decimal comma, write a point");
    const struct param *home = NULL;
    bool belongs_below = find_homes(group, key->text, &home) == 1;
    if ((group->flags & PRESET_ITEMS) && !belongs_below)
        return refuse_key_in_preset(loader, group, key, path);
    struct nearest nearest = nearest_to(key->text);
    for (const struct param *row = group->members; row->key; row++)
        nearest_offer(&nearest, row->key);

    if (belongs_below || find_homes(&config_root, key->text, &home) == 1)
        return REFUSE_AT(loader, key, path,
                         "unknown key here, as it belongs %s%s: check its indentation; the nearest "
                         "valid key is '%s'",
                         home == &config_root ? "at the top level" : "under ", home->key,
                         nearest.word);
    return REFUSE_AT(loader, key, path, "unknown key; the nearest valid key is '%s'", nearest.word);
}

static const struct node *find_key(const struct param *group, const struct node *mapping, int end,
                                   const struct param *row)
{
    for (int i = 0; i < end; i++)
        if (param_find(group->members, mapping->pairs[i].key->text) == row)
            return mapping->pairs[i].key;
    return NULL;
}

static bool is_preset_name(const struct loader *loader, const struct param *row,
                           const void *members)
{
    return param_field(row, members) == loader->preset;
}

static bool bind_pair(struct loader *loader, const struct param *group, const struct node *mapping,
                      int index, void *members, const char *prefix)
{
    const struct pair *pair = &mapping->pairs[index];
    if (group == &config_root && strcmp(pair->key->text, TEMPLATES_KEY) == 0)
        return true;

    const struct param *row = param_find(group->members, pair->key->text);
    char path[FULL_PATH_SIZE];
    path_extend(path, prefix, row ? row->key : pair->key->text);
    if (!row)
        return refuse_unknown_key(loader, group, pair->key, path);
    const struct node *earlier = find_key(group, mapping, index, row);
    if (earlier)
        return REFUSE_AT(loader, pair->key, path, "repeated key; '%s' is also on line %d",
                         earlier->text, earlier->place.line);
    if (loader->preset && (row->flags & RESTART) && !is_preset_name(loader, row, members))
        return REFUSE_AT(loader, pair->key, path,
                         "a preset cannot change this, as only a restart can; write it in the "
                         "unit's own tuning");

    loader_note_origin(loader, path, pair->key->place);
    note_tag(loader, pair->key, path);
    return bind_value(loader, row, pair->value, param_field(row, members), path);
}

static bool bind_members(struct loader *loader, const struct param *group, const struct node *node,
                         void *members, const char *path)
{
    if (node->kind != NODE_MAPPING && !node_is_null(node))
        return REFUSE_AT(loader, node, path, "a mapping with keys such as '%s' is needed, not %s",
                         group->members->key, kind_words(node));
    for (int i = 0; i < node->count; i++)
        if (!bind_pair(loader, group, node, i, members, path) && !loader->skips_errors)
            return false;

    for (const struct param *row = group->members; row->key && !loader->reading_setting; row++)
        if ((row->flags & REQUIRED) && !loader->skips_errors &&
            (!loader->preset || is_preset_name(loader, row, members)) &&
            !find_key(group, node, node->count, row))
            return REFUSE(loader, path, row->key, "this %s is missing. %s",
                          row->flags & TABLE ? "table" : "key", row->help);
    return true;
}

/* The largest becomes y, so that perDirection only ever scales, whatever is set or inherited. */
static bool bind_per_direction(struct loader *loader, const struct param *row,
                               const struct node *node, struct table_params *table,
                               const char *path)
{
    struct numbers *values = param_field(row, table);
    if (!bind_several(loader, row, node, values, path))
        return false;
    double largest = 0;
    for (int i = 0; i < values->count; i++)
        largest = fmax(largest, values->at[i]);
    for (int i = 0; i < values->count; i++)
        values->at[i] = largest > 0 ? values->at[i] / largest : 1;
    table->y = (struct numbers){.count = 1, .at = {largest}};
    return true;
}

static bool bind_group(struct loader *loader, const struct param *group, const struct node *node,
                       void *members, const char *path)
{
    if (group->flags & OPTIONAL)
        *(bool *)members = true;
    if (!(group->flags & TABLE))
        return bind_members(loader, group, node, members, path);

    const struct param *each = param_find(group->members, "perDirection");
    bool is_per_direction = each && node->kind == NODE_SEQUENCE && node->count;
    /* A table cut off in mid-save must not turn into its default. */
    if ((node->kind == NODE_SEQUENCE && !is_per_direction) || node_is_blank(node))
        return REFUSE_AT(loader, node, path, "a table is one number, or {x: [...], y: [...]}");
    if (node->kind == NODE_MAPPING)
        return bind_members(loader, group, node, members, path);
    /* The number replaces the whole table, but a lone point's x and count would change nothing. */
    struct table_params *table = members, old = *table;
    param_set_defaults(group, members);
    if (loader->preset)
        preset_mark(loader->preset, group, members, true);
    else if (!node_is_null(node) && old.y.count == 1 && table_length(&old) == 1) {
        table->x = old.x;
        table->point_count = old.point_count;
    }
    if (is_per_direction)
        return bind_per_direction(loader, each, node, table, path);
    const struct param *y = param_find(group->members, "y");
    return node_is_null(node) || bind_several(loader, y, node, param_field(y, members), path);
}

static bool bind_list(struct loader *loader, const struct param *param, const struct node *node,
                      struct list *list, const char *path)
{
    if (node->kind != NODE_SEQUENCE && !node_is_null(node))
        return REFUSE_AT(loader, node, path, "a list is needed, not %s; start each entry with '- '",
                         kind_words(node));
    if (node->count > param->max || node->count < param->min)
        return REFUSE_AT(loader, node, path, "it has %d entries; it must have %g to %g",
                         node->count, param->min, param->max);
    if (loader->reading_setting)
        return REFUSE_AT(loader, node, path, "a list cannot be set; edit the file");

    struct preset *outer = loader->preset;
    if (outer)
        preset_mark(outer, param, list, true);
    *list = (struct list){allocate(node->count, param->size), node->count};
    for (int i = 0; i < node->count; i++) {
        const struct node *entry = node->pairs[i].value, *name = node_get(entry, "name");
        char item_path[FULL_PATH_SIZE];
        path_of_item(item_path, param, path, name ? name->text : NULL, i);
        loader_note_origin(loader, item_path, entry->place);
        note_tag(loader, entry, item_path);

        char *item = list_item(param, list, i);
        param_set_defaults(param, item);
        loader->preset = preset_of_item(param, item);
        bool ok = bind_members(loader, param, entry, item, item_path);
        loader->preset = outer;
        if (!ok)
            return false;
        for (int other = 0; other < i && (param->flags & NAMED_ITEMS); other++)
            if (strcmp(item, list_item(param, list, other)) == 0)
                return REFUSE(loader, item_path, "name", "entry %d has this name already",
                              other + 1);
    }
    return true;
}

static bool bind_by_type(struct loader *loader, const struct param *param, const struct node *node,
                         void *field, const char *path)
{
    bool is_one_value = param_is_leaf(param) || (param->flags & TABLE);
    if (loader->preset && field != loader->preset && is_one_value) {
        bool inherits = node->kind == NODE_SCALAR && strcmp(node->text, INHERITED) == 0;
        if (inherits || param_is_leaf(param))
            preset_mark(loader->preset, param, field, !inherits);
        if (inherits)
            return true;
    }
    if (param->type == PARAM_GROUP)
        return bind_group(loader, param, node, field, path);
    if (param->type == PARAM_LIST)
        return bind_list(loader, param, node, field, path);

    /* An explicit null unsets a value that may be left out. */
    if (node_is_null(node) && !node_is_blank(node) && !param->fallback &&
        !(param->flags & REQUIRED)) {
        value_unset(param, field);
        return true;
    }
    if (param->type == PARAM_NUMBERS || param->type == PARAM_TEXTS)
        return bind_several(loader, param, node, field, path);
    return bind_scalar(loader, param, node, field, path);
}

static bool bind_value(struct loader *loader, const struct param *param, const struct node *node,
                       void *field, const char *path)
{
    note_tag(loader, node, path);
    if (bind_by_type(loader, param, node, field, path))
        return true;
    /* As with !include or !ENV, the tag was to give the real value. */
    return node->tag && node->kind == NODE_SCALAR &&
           REFUSE_AT(loader, node, path, "tags such as %s are not supported; write the value out",
                     node->tag);
}

bool bind_document(struct loader *loader, const struct node *root)
{
    param_set_defaults(&config_root, loader->config);
    if (!root)
        return REFUSE(loader, "", "",
                      "the file is empty; it needs version, period, and axes or arms");

    /* First, since a newer version's keys would otherwise be reported as unknown. */
    const struct param *version = param_find(config_root.members, "version");
    const struct node *written = node_get(root, version->key);
    if (written && !bind_scalar(loader, version, written, &loader->config->version, version->key))
        return false;
    if (written && loader->config->version > CONFIG_VERSION)
        return REFUSE_AT(loader, written, version->key,
                         "this is version %d, and this admitd reads version %d",
                         loader->config->version, CONFIG_VERSION);
    note_tag(loader, root, "");
    return bind_members(loader, &config_root, root, loader->config, "") && presets_inherit(loader);
}

bool bind_setting(struct loader *loader, const struct setting *setting)
{
    struct found_param found;
    if (!config_find_param(loader->config, setting->path, &found, loader->error))
        return false;
    if (found.param->type == PARAM_LIST && (found.preset || (found.param->flags & PRESET_ITEMS)))
        return FAIL(loader->error, "%s: a list cannot be set; edit the file and reload",
                    found.path);
    if (found.needs_restart || found.param->type == PARAM_LIST)
        return FAIL(loader->error,
                    "%s: this cannot change while the daemon runs; edit the file and restart",
                    found.path);

    struct document document;
    struct place where;
    bool ok =
        document_parse(&document, setting->value, strlen(setting->value), &where, loader->error) &&
        (document.root || FAIL(loader->error, "the value is missing"));
    loader->reading_setting = true;
    loader->preset = found.preset;
    if (ok) {
        loader_note_origin(loader, found.path, where);
        ok = bind_value(loader, found.param, document.root, found.field, found.path);
    } else {
        loader_locate(loader, where, found.path);
    }
    loader->reading_setting = false;
    loader->preset = NULL;
    document_free(&document);
    return ok;
}
