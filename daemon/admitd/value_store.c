#include "admitd/value_store.h"

#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/memory.h"
#include "config/document.h"
#include "schema/value.h"

#define STORE_VERSION "1"

/* The file itself may be a link that is pointed at one version after another. */
static char *lasting_name(const char *file)
{
    char *copy = duplicate(file), *folder = realpath(dirname(copy), NULL);
    const char *slash = strrchr(file, '/');
    char *path = path_join(folder ? folder : ".", slash ? slash + 1 : file);
    struct buffer name = {0};
    for (const unsigned char *at = (unsigned char *)path; *at; at++)
        buffer_printf(&name, *at < ' ' || *at > '~' || *at == '%' ? "%%%02x" : "%c", *at);
    free(path);
    free(folder);
    free(copy);
    return name.data;
}

void value_store_init(struct value_store *store, const char *state_dir, const char *runtime_dir,
                      const char *config_file)
{
    char *path = path_join(state_dir, "set-values.yaml"), *name = lasting_name(path);
    /* Named after the store, so that it never stands in for another state folder's. */
    struct buffer stand_in = {0};
    buffer_printf(&stand_in, "%s/unstored-%016" PRIx64 ".yaml", runtime_dir,
                  hash_bytes(HASH_START, name, strlen(name)));
    free(name);
    *store = (struct value_store){
        .path = path, .stand_in = stand_in.data, .owner = lasting_name(config_file)};
}

void value_store_free(struct value_store *store)
{
    free(store->path);
    free(store->stand_in);
    free(store->owner);
    buffer_free(&store->others);
    stored_values_free(&store->saved);
}

enum {
    ENTRY_FILE,
    ENTRY_PATH,
    ENTRY_VALUE,
    ENTRY_FILE_VALUE,
    ENTRY_FILE_TABLE, /* optional, and passed over by a reader that does not know it */
    ENTRY_SIZE
};
static const char *const entry_keys[ENTRY_SIZE] = {"file", "path", "value", "fileValue",
                                                   "fileTable"};

static void format_entry(char *const entry[ENTRY_SIZE], struct buffer *out)
{
    for (int i = 0; i < ENTRY_SIZE && entry[i]; i++) {
        buffer_printf(out, "  %c %s: ", i ? ' ' : '-', entry_keys[i]);
        yaml_format_text(entry[i], out);
        buffer_printf(out, "\n");
    }
}

static struct buffer format(const struct value_store *store, const struct stored_values *values)
{
    struct buffer out = {0};
    int count = store->others_count + values->count;
    buffer_printf(&out,
                  "# Written by admitd: the values from 'admitctl set', which override the "
                  "configuration file.\nversion: " STORE_VERSION "\ncount: %d\nvalues:%s\n%s",
                  count, count ? "" : " []", buffer_text(&store->others));
    for (int i = 0; i < values->count; i++) {
        const struct stored_value *at = &values->at[i];
        format_entry((char *[]){store->owner, at->path, at->value, at->file_value, at->file_table},
                     &out);
    }
    return out;
}

static bool replace(const char *path, const struct buffer *text, struct error *error)
{
    bool ok = file_stage(path, text->data, text->size, error) && file_commit(path, error);
    if (!ok)
        file_discard(path);
    return ok;
}

static bool write_text(struct value_store *store, const struct buffer *text, struct error *error)
{
    struct error ignored;
    /* A stand-in wins at a start, so it must never be older than the store. */
    if (store->is_behind && !replace(store->stand_in, text, &ignored))
        unlink(store->stand_in);
    if (replace(store->path, text, error)) {
        unlink(store->stand_in);
        return true;
    }
    if (!store->is_behind)
        replace(store->stand_in, text, &ignored);
    /* The mark of a stale store: it takes no room, and outlasts a reboot. */
    chmod(store->path, S_IRUSR | S_IRGRP);
    return false;
}

bool value_store_write(struct value_store *store, const struct stored_values *values,
                       struct error *error)
{
    struct buffer text = format(store, values), saved = format(store, &store->saved);
    bool is_current = !store->is_behind && strcmp(buffer_text(&text), buffer_text(&saved)) == 0;
    bool ok = is_current || write_text(store, &text, error);
    store->is_behind = !ok;
    if (ok) {
        stored_values_free(&store->saved);
        store->saved = stored_values_copy(values);
    }
    buffer_free(&text);
    buffer_free(&saved);
    return ok;
}

static char *text_at(const struct node *mapping, const char *key)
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

    buffer_clear(&store->others);
    store->others_count = 0;
    for (int i = 0; i < list->count; i++) {
        char *entry[ENTRY_SIZE];
        *where = list->pairs[i].value->place;
        for (int key = 0; key < ENTRY_SIZE; key++)
            if (!(entry[key] = text_at(list->pairs[i].value, entry_keys[key])) &&
                key != ENTRY_FILE_TABLE)
                return FAIL(error, "this entry has no %s", entry_keys[key]);
        if (strcmp(entry[ENTRY_FILE], store->owner) == 0) {
            stored_values_put(values,
                              &(struct stored_value){.path = entry[ENTRY_PATH],
                                                     .value = entry[ENTRY_VALUE],
                                                     .file_value = entry[ENTRY_FILE_VALUE],
                                                     .file_table = entry[ENTRY_FILE_TABLE]});
        } else {
            format_entry(entry, &store->others);
            store->others_count++;
        }
    }
    return true;
}

static bool read_from(const char *path, struct value_store *store, struct stored_values *values,
                      struct error *error)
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

bool value_store_read(struct value_store *store, struct stored_values *values, struct error *error)
{
    if (!read_from(store->path, store, &store->saved, error))
        return false;
    store->is_behind = access(store->stand_in, F_OK) == 0;
    if (store->is_behind)
        return read_from(store->stand_in, store, values, error);

    struct stat status;
    store->may_be_stale = stat(store->path, &status) == 0 &&
                          (!(status.st_mode & S_IWUSR) || access(store->path, W_OK) != 0);
    *values = stored_values_copy(&store->saved);
    return true;
}
