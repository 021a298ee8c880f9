#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zip.h>

#include "admitctl/matlab/simulink/formats.h"
#include "admitctl/matlab/simulink/part.h"

static bool read_part(zip_t *archive, const zip_stat_t *entry, struct model_part *part,
                      struct error *error)
{
    zip_file_t *file = zip_fopen_index(archive, entry->index, 0);
    if (!file)
        return FAIL(error, "%s: %s", part->path, zip_strerror(archive));
    char bytes[65536];
    zip_int64_t size;
    bool ok;
    do {
        size = zip_fread(file, bytes, sizeof bytes);
        if (size < 0)
            ok = FAIL(error, "%s: %s", part->path, zip_file_strerror(file));
        else if ((zip_uint64_t)(part->size + size) > entry->size)
            ok = FAIL(error, "%s: it expands past the size that the archive states", part->path);
        else
            ok = model_part_feed(part, bytes, size, error);
    } while (ok && size);
    zip_fclose(file);
    return ok;
}

static bool read_archive(zip_t *archive, struct model_tree *tree, struct error *error)
{
    zip_uint64_t count = zip_get_num_entries(archive, 0), room = MODEL_MAX_BYTES;
    zip_stat_t entry;
    for (zip_uint64_t i = 0; i < count; i++) {
        if (zip_stat_index(archive, i, 0, &entry))
            return FAIL(error, "%s", zip_strerror(archive));
        if (entry.size > room)
            return FAIL(error, "it expands past the limit of %ld MiB", MODEL_MAX_BYTES >> 20);
        room -= entry.size;
    }
    bool ok = true;
    for (zip_uint64_t i = 0; ok && i < count; i++) {
        struct model_part part;
        if (zip_stat_index(archive, i, 0, &entry) == 0 &&
            model_part_begin(&part, tree, entry.name, NULL)) {
            ok = read_part(archive, &entry, &part, error);
            model_part_end(&part);
        }
    }
    return ok && model_link(tree, error);
}

bool slx_read(const char *path, struct model_tree *tree, struct error *error)
{
    if (access(path, R_OK))
        return FAIL(error, "%s: %s", path, strerror(errno));
    int code;
    zip_t *archive = zip_open(path, ZIP_RDONLY, &code);
    if (!archive) {
        zip_error_t cause;
        zip_error_init_with_code(&cause, code);
        error_set(error, "%s: it is damaged, cut short or no .slx model: %s", path,
                  zip_error_strerror(&cause));
        zip_error_fini(&cause);
        return false;
    }
    bool ok = read_archive(archive, tree, error);
    if (!ok)
        error_prefix(error, "%s: ", path);
    zip_discard(archive);
    return ok;
}
