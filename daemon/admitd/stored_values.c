#include "admitd/stored_values.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/memory.h"
#include "schema/walk.h"

int stored_values_find(const struct stored_values *values, const char *path)
{
    for (int i = 0; i < values->count; i++)
        if (strcmp(values->at[i].path, path) == 0)
            return i;
    return -1;
}

int stored_values_in_use(const struct stored_values *values)
{
    int count = 0;
    for (int i = 0; i < values->count; i++)
        count += !values->at[i].is_unused;
    return count;
}

static void remove_at(struct stored_values *values, int index)
{
    struct stored_value *entry = &values->at[index];
    free(entry->path);
    free(entry->value);
    free(entry->file_value);
    free(entry->file_table);
    memmove(entry, entry + 1, (size_t)(--values->count - index) * sizeof *entry);
}

int stored_values_forget(struct stored_values *values, const char *path)
{
    int before = values->count;
    for (int i = values->count - 1; i >= 0; i--)
        if (path_is_within(values->at[i].path, path))
            remove_at(values, i);
    return before - values->count;
}

void stored_values_put(struct stored_values *values, const struct stored_value *entry)
{
    for (int i = values->count - 1; i >= 0; i--)
        if (strcmp(values->at[i].path, entry->path) == 0)
            remove_at(values, i);
    values->at = reallocate(values->at, (size_t)values->count + 1, sizeof *values->at);
    values->at[values->count++] = (struct stored_value){
        duplicate(entry->path), duplicate(entry->value), duplicate(entry->file_value),
        entry->file_table ? duplicate(entry->file_table) : NULL, entry->is_unused};
}

struct stored_values stored_values_copy(const struct stored_values *values)
{
    struct stored_values copy = {0};
    for (int i = 0; i < values->count; i++)
        stored_values_put(&copy, &values->at[i]);
    return copy;
}

void stored_values_free(struct stored_values *values)
{
    while (values->count)
        remove_at(values, values->count - 1);
    free(values->at);
    *values = (struct stored_values){0};
}

/* Stores a value against what the file says of its key. */
static void put_against(struct stored_values *values, const char *value, const struct listing *file,
                        const struct listed *key)
{
    struct buffer table = {0};
    listing_format_table(file, key, &table);
    stored_values_put(values, &(struct stored_value){key->path, (char *)value, (char *)key->written,
                                                     table.data, .is_unused = false});
    buffer_free(&table);
}

static bool is_edited_with(const struct listed *entry, const char *path)
{
    int table = entry->table_length;
    return path_is_within(entry->path, path) ||
           (table && strncmp(entry->path, path, (size_t)table + 1) == 0);
}

void stored_values_take_edit(struct stored_values *values, const char *path,
                             const struct edit_views *views)
{
    for (int i = 0; i < views->wanted.count; i++) {
        const struct listed *wanted = &views->wanted.entries[i];
        if (wanted->needs_restart || !is_edited_with(wanted, path))
            continue;
        const struct listed *loaded = listing_find(&views->loaded, wanted->path, i);
        const struct listed *on_disk = listing_find(&views->on_disk, wanted->path, i);
        stored_values_forget(values, wanted->path);
        if (loaded && (strcmp(wanted->written, loaded->written) != 0 ||
                       (on_disk && strcmp(wanted->written, on_disk->written) != 0)))
            put_against(values, wanted->written, on_disk ? &views->on_disk : &views->loaded,
                        on_disk ? on_disk : loaded);
    }
}

static bool has_axis_of(const struct listing *file, const char *path)
{
    char name[FULL_PATH_SIZE];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(path, "/"), path);
    for (int i = 0; i < file->count; i++)
        if (path_is_within(file->entries[i].path, name))
            return true;
    return false;
}

/* Each entry of a table is asked, as those of older stores know only their own key's value. */
static bool file_is_newer(const struct stored_values *values, const struct listing *file,
                          const struct listed *key, const char *table)
{
    for (int i = 0; i < values->count; i++) {
        const struct stored_value *entry = &values->at[i];
        if (!is_edited_with(key, entry->path))
            continue;
        const struct listed *now = listing_find(file, entry->path, (int)(key - file->entries));
        if (!now || strcmp(now->written, entry->file_value) != 0 ||
            (entry->file_table && strcmp(entry->file_table, table) != 0))
            return true;
    }
    return false;
}

void stored_values_reconcile(struct stored_values *values, const struct listing *file,
                             struct buffer *notes)
{
    struct stored_values kept = {0};
    for (int i = 0; i < values->count; i++) {
        struct stored_value entry = values->at[i];
        const struct listed *key = listing_find(file, entry.path, 0);
        struct buffer table = {0};
        if (key)
            listing_format_table(file, key, &table);

        if (!key && !has_axis_of(file, entry.path)) {
            entry.is_unused = true;
            stored_values_put(&kept, &entry);
        } else if (!key || file_is_newer(values, file, key, buffer_text(&table))) {
            line_printf(notes, "%s: the set value %s is dropped, as the file %s%s", entry.path,
                        entry.value,
                        key ? "has been edited since and says " : "no longer has this key",
                        table.size ? table.data
                        : key      ? key->written
                                   : "");
        } else if (strcmp(entry.value, key->written) != 0) {
            put_against(&kept, entry.value, file, key);
        }
        buffer_free(&table);
    }
    stored_values_free(values);
    *values = kept;
}
