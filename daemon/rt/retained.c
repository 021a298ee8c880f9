#include "rt/retained.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/log.h"
#include "base/memory.h"

#define RETAINED_MAGIC "ADMITRET"
#define RETAINED_VERSION 1
#define HELD_WORDS (sizeof(struct held_axis) / sizeof(uint64_t))

/*
 * In the host's byte order: this header, then two copies that are written in turn. `newest` moves
 * only when its copy is whole, so a bad checksum is damage and never a kill in mid-write.
 */
struct file_header {
    char magic[8];
    uint32_t version, axis_count;
    uint64_t layout; /* a hash of the axes' names and models */
    _Atomic uint64_t newest;
};

struct copy {
    uint64_t checksum;
    struct held_axis axes[];
};

struct retained {
    char *path;
    struct file_header *file;
    size_t size;
};

static size_t copy_size(size_t axis_count)
{
    return sizeof(struct copy) + axis_count * sizeof(struct held_axis);
}

static size_t file_size(size_t axis_count)
{
    return sizeof(struct file_header) + 2 * copy_size(axis_count);
}

static struct copy *copy_of(struct file_header *file, uint64_t number)
{
    return (struct copy *)((char *)(file + 1) + number % 2 * copy_size(file->axis_count));
}

/* A sum of scrambled words: unlike a chain, it lets the processor work on several at once. */
static uint64_t checksum(const struct copy *copy, size_t axis_count, uint64_t number)
{
    uint64_t sum = hash_scramble(number);
    for (size_t i = 0; i < axis_count * HELD_WORDS; i++) {
        uint64_t word;
        memcpy(&word, (const char *)copy->axes + i * sizeof word, sizeof word);
        sum += hash_scramble(word + i);
    }
    return sum;
}

static uint64_t layout_of(const struct engine_config *config)
{
    uint64_t hash = HASH_START;
    for (int i = 0; i < config->axis_count; i++) {
        const struct axis_config *axis = &config->axes[i];
        char models[] = {axis->admittance.present, axis->actuator.present};
        hash = hash_bytes(hash, axis->name, strlen(axis->name) + 1);
        hash = hash_bytes(hash, models, sizeof models);
    }
    return hash;
}

static void store(struct file_header *file, const struct engine *engine)
{
    uint64_t number = atomic_load_explicit(&file->newest, memory_order_relaxed) + 1;
    struct copy *copy = copy_of(file, number);
    for (int i = 0; i < engine->config->axis_count; i++)
        copy->axes[i] = engine_hold(engine, i);
    copy->checksum = checksum(copy, file->axis_count, number);
    atomic_store_explicit(&file->newest, number, memory_order_release);
}

void retained_store(struct retained *retained, const struct engine *engine)
{
    store(retained->file, engine);
}

static const char *why_unusable(const struct buffer *content, const struct engine_config *config)
{
    struct file_header *file = (struct file_header *)content->data;
    if (content->size < sizeof *file ||
        memcmp(file->magic, RETAINED_MAGIC, sizeof file->magic) != 0)
        return "it is damaged";
    if (file->version != RETAINED_VERSION)
        return "it is damaged, or from a newer admitd";
    if (content->size != file_size(file->axis_count))
        return "it is damaged";
    const struct copy *copy = copy_of(file, file->newest);
    if (copy->checksum != checksum(copy, file->axis_count, file->newest))
        return "it is damaged";
    if (file->axis_count != (uint32_t)config->axis_count || file->layout != layout_of(config))
        return "it is from another axis layout";
    for (int i = 0; i < config->axis_count; i++)
        if (!held_axis_fits(&config->axes[i], &copy->axes[i]))
            return "it lies outside an actuator's limits";
    return NULL;
}

static void restore(const char *path, struct engine *engine)
{
    struct buffer content = {0};
    struct error error;
    const char *problem = error.text;
    if (file_read(path, file_size(MAX_AXES), &content, &error))
        problem = why_unusable(&content, engine->config);
    else if (errno == ENOENT)
        return;

    if (problem) {
        log_message(LEVEL_ERROR,
                    "the retained state in %s is not used, as %s; every axis starts afresh", path,
                    problem);
    } else {
        struct file_header *file = (struct file_header *)content.data;
        for (int i = 0; i < engine->config->axis_count; i++)
            engine_restore(engine, i, &copy_of(file, file->newest)->axes[i]);
    }
    buffer_free(&content);
}

static bool create_file(const char *path, const struct engine *engine, struct error *error)
{
    size_t size = file_size(engine->config->axis_count);
    struct file_header *file = allocate(1, size);
    memcpy(file->magic, RETAINED_MAGIC, sizeof file->magic);
    file->version = RETAINED_VERSION;
    file->axis_count = engine->config->axis_count;
    file->layout = layout_of(engine->config);
    store(file, engine);
    bool ok = file_stage(path, file, size, error);
    free(file);
    return ok;
}

static bool map_file(struct retained *retained, struct error *error)
{
    char *staged = file_staged_path(retained->path);
    int fd = open(staged, O_RDWR | O_CLOEXEC);
    free(staged);
    void *start =
        fd < 0 ? MAP_FAILED : mmap(NULL, retained->size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (start == MAP_FAILED)
        error_set(error, "%s: cannot map it: %m", retained->path);
    else
        retained->file = start;

    struct statfs filesystem;
    if (retained->file && fstatfs(fd, &filesystem) == 0 && filesystem.f_type != TMPFS_MAGIC)
        log_message(LEVEL_NOTICE,
                    "the runtime folder is not on a tmpfs, so disk writes can delay a tick");
    if (fd >= 0)
        close(fd);
    return retained->file;
}

struct retained *retained_open(const char *runtime_dir, struct engine *engine, struct error *error)
{
    struct retained *retained = allocate(1, sizeof *retained);
    retained->path = path_join(runtime_dir, "retained");
    retained->size = file_size(engine->config->axis_count);
    restore(retained->path, engine);
    if (!create_file(retained->path, engine, error) || !map_file(retained, error)) {
        retained_close(retained, false);
        return NULL;
    }
    return retained;
}

bool retained_commit(struct retained *retained, struct error *error)
{
    return file_commit(retained->path, error);
}

/* False if there is no tare to keep. */
static bool keep_only_tares(struct file_header *file)
{
    uint64_t number = file->newest + 1;
    struct copy *copy = copy_of(file, number);
    bool any = false;
    for (uint32_t i = 0; i < file->axis_count; i++) {
        copy->axes[i] = (struct held_axis){.tare = copy_of(file, number - 1)->axes[i].tare};
        any |= copy->axes[i].tare != 0;
    }
    copy->checksum = checksum(copy, file->axis_count, number);
    file->newest = number;
    return any;
}

void retained_close(struct retained *retained, bool orderly)
{
    if (!retained)
        return;
    if (orderly && !keep_only_tares(retained->file))
        unlink(retained->path);
    if (retained->file)
        munmap(retained->file, retained->size);
    file_discard(retained->path);
    free(retained->path);
    free(retained);
}
