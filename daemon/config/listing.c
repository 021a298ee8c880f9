#include "config/listing.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "config/presets.h"
#include "schema/value.h"
#include "schema/walk.h"

bool holds_default(const struct param *group, const struct param *row, const void *field)
{
    const char *fallback = param_fallback(group, row);
    if (!fallback)
        return !value_is_set(row, field);

    union {
        double number;
        struct numbers numbers;
        struct texts texts;
        char text[FULL_PATH_SIZE];
    } parsed;
    value_unset(row, &parsed);
    struct error error;
    struct buffer text = {0}, value = {0};
    if (value_parse(row, fallback, &parsed, &error))
        value_format(row, &parsed, &text);
    value_format(row, field, &value);
    bool same = strcmp(buffer_text(&text), buffer_text(&value)) == 0;
    buffer_free(&value);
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

/* It lies below UNIT/presets/NAME. */
static int preset_path_length(const char *path)
{
    const char *end = path;
    for (int parts = 0; parts < 3 && *end; parts++)
        end = strchrnul(end + 1, '/');
    return (int)(end - path);
}

static void add_entry(const struct visit *visit, void *context)
{
    const struct param *param = visit->param;
    struct listed entry = {.param = param, .needs_restart = true, .is_structure = true};
    struct buffer value = {0};
    if (param_is_leaf(param)) {
        value_format(param, visit->field, &value);
        entry.needs_restart = visit->needs_restart;
        entry.is_default = holds_default(visit->group, param, visit->field);
        entry.is_structure = false;
        if (visit->group->flags & TABLE)
            entry.table_length = (int)(strlen(visit->path) - strlen(param->key) - 1);
    } else if (param->type == PARAM_LIST) {
        describe_list(param, visit->field, &value);
        entry.is_default = ((struct list *)visit->field)->count == 0;
        entry.needs_restart = !visit->preset && !(param->flags & PRESET_ITEMS);
    } else if ((param->flags & OPTIONAL) && !visit->preset) {
        buffer_printf(&value, "present");
    } else {
        return;
    }
    entry.path = duplicate(visit->path);
    entry.value = value.data;
    entry.preset_length = visit->preset ? preset_path_length(visit->path) : 0;
    entry.is_inherited = is_inherited(visit->preset, visit->field);
    entry.written = entry.is_inherited ? INHERITED : entry.value;

    struct listing *listing = context;
    listing->entries = grow_for_one(listing->entries, listing->count, sizeof entry);
    listing->entries[listing->count++] = entry;
}

static int by_path(const void *a, const void *b)
{
    return strcmp((*(const struct listed *const *)a)->path,
                  (*(const struct listed *const *)b)->path);
}

struct listing listing_of(const struct config *config)
{
    struct listing listing = {0};
    param_walk(&config_root, config, "", add_entry, &listing);
    listing.by_path = allocate(listing.count, sizeof(const struct listed *));
    for (int i = 0; i < listing.count; i++)
        listing.by_path[i] = &listing.entries[i];
    qsort((void *)listing.by_path, listing.count, sizeof(const struct listed *), by_path);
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
    free((void *)listing->by_path);
    *listing = (struct listing){0};
}

const struct listed *listing_find(const struct listing *listing, const char *path, int hint)
{
    if (listing->count == 0)
        return NULL;
    if (hint < listing->count && strcmp(listing->entries[hint].path, path) == 0)
        return &listing->entries[hint];
    const struct listed *key = &(struct listed){.path = (char *)path};
    const struct listed *const *found =
        bsearch((const void *)&key, (const void *)listing->by_path, listing->count,
                sizeof(const struct listed *), by_path);
    return found ? *found : NULL;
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
    bool is_whole = true;
    for (; at < end && strncmp(at->path, member->path, shared) == 0; at++) {
        if (listed_is_stated(at))
            buffer_printf(&pairs, "%s%s: %s", pairs.size ? ", " : "", at->param->key, at->value);
        is_whole &= !at->is_inherited;
        count += !at->is_default;
        last = at->is_default ? last : at;
    }
    if (!is_whole && !pairs.size)
        buffer_printf(out, INHERITED);
    else if (is_whole && count == 1 && strcmp(last->param->key, "y") == 0 && *last->value != '[')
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
        if (!before || strcmp(before->written, now->written) != 0)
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
