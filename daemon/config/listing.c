#include "config/listing.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "config/loader.h"
#include "schema/value.h"
#include "schema/walk.h"

static bool holds_default(const struct visit *visit, const char *value)
{
    const char *fallback = param_fallback(visit->group, visit->param);
    if (!fallback)
        return !value_is_set(visit->param, visit->field);

    union {
        double number;
        struct numbers numbers;
        char text[FULL_PATH_SIZE];
    } field = {.numbers = {0}};
    struct error error;
    struct buffer text = {0};
    if (value_parse(visit->param, fallback, &field, &error))
        value_format(visit->param, &field, &text);
    bool same = strcmp(buffer_text(&text), value) == 0;
    buffer_free(&text);
    return same;
}

static void describe_list(const struct param *param, const struct list *list, struct buffer *out)
{
    if (!(param->flags & NAMED_ITEMS) || list->count == 0) {
        buffer_printf(out, "%d entries", list->count);
        return;
    }
    for (int i = 0; i < list->count; i++)
        buffer_printf(out, "%s%s", i ? ", " : "", (const char *)list_item(param, list, i));
}

static void add_entry(const struct visit *visit, void *context)
{
    const struct param *param = visit->param;
    struct listed entry = {.param = param, .needs_restart = true, .is_structure = true};
    struct buffer value = {0};
    if (param_is_leaf(param)) {
        value_format(param, visit->field, &value);
        entry.needs_restart = visit->needs_restart;
        entry.is_default = holds_default(visit, value.data);
        entry.is_structure = false;
        if (visit->group->flags & TABLE)
            entry.table_length = (int)(strlen(visit->path) - strlen(param->key) - 1);
    } else if (param->type == PARAM_LIST) {
        describe_list(param, visit->field, &value);
        entry.is_default = ((struct list *)visit->field)->count == 0;
    } else if (param->flags & OPTIONAL) {
        buffer_printf(&value, "present");
    } else {
        return;
    }
    entry.path = duplicate(visit->path);
    entry.value = value.data;

    struct listing *listing = context;
    listing->entries = grow_for_one(listing->entries, listing->count, sizeof entry);
    listing->entries[listing->count++] = entry;
}

struct listing listing_of(const struct config *config)
{
    struct listing listing = {0};
    param_walk(&config_root, config, "", add_entry, &listing);
    return listing;
}

struct listing listing_of_draft(const char *text, size_t size)
{
    struct config config = {0};
    struct error ignored;
    struct loader loader = {.source = &(struct config_source){.name = ""},
                            .config = &config,
                            .error = &ignored,
                            .skips_errors = true};
    struct document document;
    struct place where;
    struct listing listing = {0};
    if (document_parse(&document, text, size, &where, &ignored) &&
        bind_document(&loader, document.root))
        listing = listing_of(&config);
    document_free(&document);
    loader_free_origins(&loader);
    param_free_lists(&config_root, &config);
    buffer_free(&config.warnings);
    return listing;
}

void listing_free(struct listing *listing)
{
    for (int i = 0; i < listing->count; i++) {
        free(listing->entries[i].path);
        free(listing->entries[i].value);
    }
    free(listing->entries);
    *listing = (struct listing){0};
}

const struct listed *listing_find(const struct listing *listing, const char *path, int hint)
{
    for (int i = 0; i < listing->count; i++) {
        const struct listed *entry = &listing->entries[(hint + i) % listing->count];
        if (strcmp(entry->path, path) == 0)
            return entry;
    }
    return NULL;
}

void listing_format_table(const struct listing *listing, const struct listed *member,
                          struct buffer *out)
{
    if (!member->table_length)
        return;
    const struct listed *at = member, *last = NULL, *end = listing->entries + listing->count;
    size_t shared = (size_t)member->table_length + 1;
    while (at > listing->entries && strncmp(at[-1].path, member->path, shared) == 0)
        at--;

    struct buffer pairs = {0};
    int count = 0;
    for (; at < end && strncmp(at->path, member->path, shared) == 0; at++) {
        if (at->is_default)
            continue;
        buffer_printf(&pairs, "%s%s: %s", count++ ? ", " : "", at->param->key, at->value);
        last = at;
    }
    if (count == 1 && strcmp(last->param->key, "y") == 0 && *last->value != '[')
        buffer_printf(out, "%s", last->value);
    else
        buffer_printf(out, "{%s}", buffer_text(&pairs));
    buffer_free(&pairs);
}

void listing_compare(const struct listing *old, const struct listing *new, difference_visitor *call,
                     void *context)
{
    for (int i = 0; i < new->count; i++) {
        const struct listed *now = &new->entries[i], *before = listing_find(old, now->path, i);
        if (!before || strcmp(before->value, now->value) != 0)
            call(before, now, context);
    }
    for (int i = 0; i < old->count; i++)
        if (!listing_find(new, old->entries[i].path, i))
            call(&old->entries[i], NULL, context);
}

struct obstacles {
    struct buffer names;
    int count;
};

/* A value that came or went with its section or list entry is covered by that one's name. */
static void note_obstacle(const struct listed *old, const struct listed *new, void *context)
{
    struct obstacles *obstacles = context;
    const struct listed *either = old ? old : new;
    bool is_section = either->param->type == PARAM_GROUP;
    if (!either->needs_restart || (!(old && new) && !is_section) || ++obstacles->count > 5)
        return;
    buffer_printf(&obstacles->names, "%s%s (%.100s -> %.100s)", obstacles->count > 1 ? ", " : "",
                  either->path, old ? old->value : "absent", new ? new->value : "absent");
}

bool config_allows_retune(const struct config *old, const struct config *new, struct error *error)
{
    struct listing before = listing_of(old), after = listing_of(new);
    struct obstacles obstacles = {0};
    listing_compare(&before, &after, note_obstacle, &obstacles);
    if (obstacles.count)
        error_set(error, "a restart is needed to change %s%s", buffer_text(&obstacles.names),
                  obstacles.count > 5 ? " and more" : "");
    buffer_free(&obstacles.names);
    listing_free(&before);
    listing_free(&after);
    return obstacles.count == 0;
}
