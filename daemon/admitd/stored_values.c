#include "admitd/stored_values.h"

#include <errno.h>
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

void stored_values_format(const struct stored_values *values, struct buffer *out)
{
    buffer_printf(out,
                  "# Written by admitd: the values from 'admitctl set', which override the "
                  "configuration file.\nversion: " STORE_VERSION "\ncount: %d\nvalues:%s\n",
                  values->count, values->count ? "" : " []");
    for (int i = 0; i < values->count; i++) {
        buffer_printf(out, "  - path: ");
        yaml_format_text(values->settings[i].path, out);
        buffer_printf(out, "\n    value: ");
        yaml_format_text(values->settings[i].value, out);
        buffer_printf(out, "\n    fileValue: ");
        yaml_format_text(values->file_values[i], out);
        buffer_printf(out, "\n");
    }
}

static const char *text_at(const struct node *mapping, const char *key)
{
    const struct node *node = mapping ? node_get(mapping, key) : NULL;
    return node && !node_is_blank(node) ? node->text : NULL;
}

static bool take_values(struct stored_values *values, const struct node *root, struct place *where,
                        struct error *error)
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
        const struct node *entry = list->pairs[i].value;
        const char *path = text_at(entry, "path"), *value = text_at(entry, "value");
        const char *file_value = text_at(entry, "fileValue");
        *where = entry->place;
        if (!path || !value || !file_value)
            return FAIL(error, "an entry needs path, value and fileValue");
        stored_values_put(values, path, value, file_value);
    }
    return true;
}

bool stored_values_read(struct stored_values *values, const char *path, struct error *error)
{
    struct buffer text = {0};
    if (!file_read(path, DOCUMENT_MAX_BYTES, &text, error)) {
        bool missing = errno == ENOENT;
        buffer_free(&text);
        return missing;
    }
    struct document document;
    struct place where;
    bool ok = document_parse(&document, buffer_text(&text), text.size, &where, error) &&
              take_values(values, document.root, &where, error);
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
