#include "admitd/stored_values.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "config/document.h"
#include "schema/value.h"

#define STORE_VERSION "1"

int stored_values_find(const struct stored_values *values, const char *path)
{
    for (int i = 0; i < values->count; i++)
        if (strcmp(values->settings[i].path, path) == 0)
            return i;
    return -1;
}

void stored_values_remove(struct stored_values *values, int index)
{
    free(values->settings[index].path);
    free(values->settings[index].value);
    free(values->file_values[index]);
    values->count--;
    for (int i = index; i < values->count; i++) {
        values->settings[i] = values->settings[i + 1];
        values->file_values[i] = values->file_values[i + 1];
    }
}

void stored_values_put(struct stored_values *values, const char *path, const char *value,
                       const char *file_value)
{
    int old = stored_values_find(values, path);
    if (old >= 0)
        stored_values_remove(values, old);
    size_t count = (size_t)values->count + 1;
    values->settings = reallocate(values->settings, count, sizeof *values->settings);
    values->file_values = reallocate(values->file_values, count, sizeof *values->file_values);
    values->settings[values->count] = (struct setting){duplicate(path), duplicate(value)};
    values->file_values[values->count++] = duplicate(file_value);
}

struct stored_values stored_values_copy(const struct stored_values *values)
{
    struct stored_values copy = {0};
    for (int i = 0; i < values->count; i++)
        stored_values_put(&copy, values->settings[i].path, values->settings[i].value,
                          values->file_values[i]);
    return copy;
}

void stored_values_free(struct stored_values *values)
{
    while (values->count)
        stored_values_remove(values, values->count - 1);
    free(values->settings);
    free(values->file_values);
    *values = (struct stored_values){0};
}

/* The file itself may be a link that is pointed at one version after another. */
static char *owner_name(const char *config_file)
{
    char *copy = duplicate(config_file), *folder = realpath(dirname(copy), NULL);
    const char *slash = strrchr(config_file, '/');
    char *path = path_join(folder ? folder : ".", slash ? slash + 1 : config_file);
    struct buffer name = {0};
    for (const unsigned char *at = (unsigned char *)path; *at; at++)
        buffer_printf(&name, *at < ' ' || *at > '~' || *at == '%' ? "%%%02x" : "%c", *at);
    free(path);
    free(folder);
    free(copy);
    return name.data;
}

void value_store_init(struct value_store *store, const char *state_dir, const char *config_file)
{
    *store = (struct value_store){.path = path_join(state_dir, "set-values.yaml"),
                                  .owner = owner_name(config_file)};
}

void value_store_free(struct value_store *store)
{
    free(store->path);
    free(store->owner);
    buffer_free(&store->others);
}

enum {
    ENTRY_FILE,
    ENTRY_PATH,
    ENTRY_VALUE,
    ENTRY_FILE_VALUE,
    ENTRY_SIZE
};
static const char *const entry_keys[ENTRY_SIZE] = {"file", "path", "value", "fileValue"};

static void format_entry(const char *const entry[ENTRY_SIZE], struct buffer *out)
{
    for (int i = 0; i < ENTRY_SIZE; i++) {
        buffer_printf(out, "  %c %s: ", i ? ' ' : '-', entry_keys[i]);
        yaml_format_text(entry[i], out);
        buffer_printf(out, "\n");
    }
}

void stored_values_format(const struct stored_values *values, const struct value_store *store,
                          struct buffer *out)
{
    int count = store->others_count + values->count;
    buffer_printf(out,
                  "# Written by admitd: the values from 'admitctl set', which override the "
                  "configuration file.\nversion: " STORE_VERSION "\ncount: %d\nvalues:%s\n%s",
                  count, count ? "" : " []", buffer_text(&store->others));
    for (int i = 0; i < values->count; i++)
        format_entry((const char *[]){store->owner, values->settings[i].path,
                                      values->settings[i].value, values->file_values[i]},
                     out);
}

static const char *text_at(const struct node *mapping, const char *key)
{
    const struct node *node = mapping ? node_get(mapping, key) : NULL;
    return node && !node_is_blank(node) ? node->text : NULL;
}

static bool take_values(struct stored_values *values, struct value_store *store,
                        const struct node *root, struct place *where, struct error *error)
{
    const char *version = text_at(root, "version"), *count = text_at(root, "count");
    *where = (struct place){1, 1};
    if (version && strcmp(version, STORE_VERSION) != 0)
        return FAIL(error, "this is version %.20s, and this admitd reads version " STORE_VERSION,
                    version);
    const struct node *list = version ? node_get(root, "values") : NULL;
    if (!list || !count || list->kind != NODE_SEQUENCE || strtol(count, NULL, 10) != list->count)
        return FAIL(error, "it needs a version, a count, and a list of that many values");

    for (int i = 0; i < list->count; i++) {
        const char *entry[ENTRY_SIZE];
        *where = list->pairs[i].value->place;
        for (int key = 0; key < ENTRY_SIZE; key++)
            if (!(entry[key] = text_at(list->pairs[i].value, entry_keys[key])))
                return FAIL(error, "this entry has no %s", entry_keys[key]);
        if (strcmp(entry[ENTRY_FILE], store->owner) == 0) {
            stored_values_put(values, entry[ENTRY_PATH], entry[ENTRY_VALUE],
                              entry[ENTRY_FILE_VALUE]);
        } else {
            format_entry(entry, &store->others);
            store->others_count++;
        }
    }
    return true;
}

bool stored_values_read(struct stored_values *values, struct value_store *store,
                        struct error *error)
{
    const char *path = store->path;
    struct buffer text = {0};
    if (!file_read(path, DOCUMENT_MAX_BYTES, &text, error)) {
        bool missing = errno == ENOENT;
        buffer_free(&text);
        return missing;
    }
    struct document document;
    struct place where;
    bool ok = document_parse(&document, buffer_text(&text), text.size, &where, error) &&
              take_values(values, store, document.root, &where, error);
    if (!ok) {
        struct error cause = *error;
        error_set(error,
                  "%s:%d:%d: %.500s. The values that were set cannot be read: repair this file, or "
                  "remove it to run on the configuration file alone",
                  path, where.line, where.column, cause.text);
    }
    document_free(&document);
    buffer_free(&text);
    return ok;
}

/* A table's points make sense only together. Gives the length of the table's path, or 0. */
static size_t table_of_points(const char *path)
{
    const char *key = strrchr(path, '/');
    bool is_points =
        key && (!strcmp(key, "/x") || !strcmp(key, "/y") || !strcmp(key, "/numPoints"));
    return is_points ? (size_t)(key - path) : 0;
}

static bool has_changed(const struct stored_values *values, int index, const struct listing *file)
{
    const struct listed *entry = listing_find(file, values->settings[index].path, 0);
    return !entry || strcmp(entry->value, values->file_values[index]) != 0;
}

static bool is_outdated(const struct stored_values *values, int index, const struct listing *file)
{
    const char *path = values->settings[index].path;
    size_t table = table_of_points(path);
    for (int i = 0; table && i < values->count; i++) {
        const char *other = values->settings[i].path;
        if (table_of_points(other) == table && strncmp(path, other, table) == 0 &&
            has_changed(values, i, file))
            return true;
    }
    return has_changed(values, index, file);
}

void stored_values_drop_outdated(struct stored_values *values, const struct listing *file,
                                 struct buffer *notes)
{
    struct stored_values kept = {0};
    for (int i = 0; i < values->count; i++) {
        const struct setting *setting = &values->settings[i];
        const struct listed *entry = listing_find(file, setting->path, 0);
        if (!is_outdated(values, i, file))
            stored_values_put(&kept, setting->path, setting->value, values->file_values[i]);
        else
            buffer_printf(notes, "%s: the set value %s is dropped, as the file %s%s\n",
                          setting->path, setting->value,
                          entry ? "has been edited since and says " : "no longer has this key",
                          entry ? entry->value : "");
    }
    stored_values_free(values);
    *values = kept;
}
