#include "rt/retained.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "config/paths.h"
#include "engine/held.h"
#include "rt/retained_format.h"

#define DRIVE_SHAPE UINT32_MAX

/* Its records are the units', then the drives'. */
struct retained {
    char *path;
    struct engine *engine;
    struct drives *drives;
    struct retained_record *records;
    int record_count;
    struct retained_header *file;
    size_t size, words;
};

static uint32_t held_words(const struct unit_config *unit)
{
    return 1 + unit->kind->held_words;
}

static void name_records(struct retained *retained, const struct config *config)
{
    retained->records =
        allocate(config->engine.unit_count + retained->drives->count, sizeof *retained->records);
    struct retained_record *record = retained->records;
    for (int i = 0; i < config->engine.unit_count; i++, record++) {
        *record = (struct retained_record){.shape = retained_unit_shape(config->engine.units[i]),
                                           .words = held_words(config->engine.units[i])};
        snprintf(record->name, sizeof record->name, "%s", config->engine.units[i]->name);
    }
    for (int i = 0; i < retained->drives->count; i++, record++) {
        const struct drive *drive = &retained->drives->at[i];
        *record = (struct retained_record){.shape = DRIVE_SHAPE, .words = 1};
        snprintf(record->name, sizeof record->name, "%s:%s",
                 config_device(config, drive->device)->name,
                 signal_path(config, drive->signal).text);
    }
    retained->record_count = (int)(record - retained->records);
    for (int i = 0; i < retained->record_count; i++)
        retained->words += retained->records[i].words;
}

/* Storing. */

/* False if that leaves nothing worth keeping. */
static bool mark_stopped(const struct unit_config *unit, double *words)
{
    struct held_unit held = {0};
    memcpy(&held, words, held_words(unit) * sizeof *words);
    bool is_worth_keeping = held_unit_stop(unit, &held);
    words[0] = held.standing;
    return is_worth_keeping;
}

/* False if a daemon that has `stopped` in order leaves nothing worth keeping. */
ALWAYS_INLINE bool store(struct retained *retained, struct retained_header *file, bool stopped)
{
    const struct engine_config *config = retained->engine->config;
    uint64_t number = atomic_load_explicit(&file->newest, memory_order_relaxed) + 1;
    struct retained_copy *copy = retained_copy_of(file, retained->words, number);
    double *words = copy->words;
    bool is_worth_keeping = false;
    for (int i = 0; i < config->unit_count; i++) {
        unit_hold(&retained->engine->units[i], words);
        is_worth_keeping |= stopped && mark_stopped(config->units[i], words);
        words += held_words(config->units[i]);
    }
    for (int i = 0; i < retained->drives->count; i++) {
        words[i] = atomic_load(&retained->drives->at[i].confirmed);
        is_worth_keeping |= !isnan(words[i]);
    }
    copy->checksum = retained_checksum(copy, retained->words, number);
    atomic_store_explicit(&file->newest, number, memory_order_release);
    return is_worth_keeping;
}

void retained_store(struct retained *retained)
{
    store(retained, retained->file, false);
}

/* Restoring. */

static int find_record(const struct retained *retained, const struct retained_record *stored)
{
    for (int i = 0; i < retained->record_count; i++)
        if (strncmp(retained->records[i].name, stored->name, sizeof stored->name) == 0)
            return i;
    return -1;
}

static struct held_unit held_from(const struct retained_record *stored, const double *words)
{
    struct held_unit held = {0};
    memcpy(&held, words,
           (stored->words <= MAX_HELD_WORDS ? stored->words : 1 + MAX_HELD_WORDS) * sizeof *words);
    return held;
}

static void restore_unit(struct retained *retained, int unit, const struct retained_record *stored,
                         const double *words)
{
    struct held_unit held = held_from(stored, words);
    const char *problem = NULL;
    if (stored->shape != retained->records[unit].shape) {
        bool had_anything = held_standing(&held) != STANDING_WAITING;
        held = (struct held_unit){.standing = had_anything ? STANDING_LOST : STANDING_WAITING};
        problem = had_anything ? "it is not used, as its blocks have changed" : NULL;
    }
    problem = unit_restore(&retained->engine->units[unit], &held) ?: problem;
    if (problem)
        log_message(LEVEL_WARNING, "%s: retained state: %s", retained->records[unit].name, problem);
}

/* Gives the units that may be anywhere. */
static unit_mask restore_content(struct retained *retained, const struct retained_content *content)
{
    int unit_count = retained->engine->config->unit_count;
    unit_mask fresh = low_bits(unit_count);
    bool has_orphan = false;
    const double *words = content->words;
    for (const struct retained_record *stored = content->records;
         stored < content->records + content->count; words += stored++->words) {
        int ours = find_record(retained, stored);
        if (ours < 0) {
            struct held_unit held = held_from(stored, words);
            has_orphan |= stored->shape != DRIVE_SHAPE && held_standing(&held) != STANDING_WAITING;
        } else if (ours < unit_count) {
            restore_unit(retained, ours, stored, words);
            fresh &= ~BIT(ours);
        } else if (stored->words) {
            atomic_store(&retained->drives->at[ours - unit_count].confirmed, *words);
        }
    }
    FOR_EACH_BIT (unit, has_orphan ? fresh : 0)
        log_message(LEVEL_WARNING,
                    "%s: retained state: it may have been renamed, so its position is unknown",
                    retained->records[unit].name);
    return has_orphan ? fresh : 0;
}

static void restore(struct retained *retained)
{
    const struct engine_config *config = retained->engine->config;
    struct buffer file = {0};
    struct retained_content content;
    struct error error;
    const char *problem = error.text;
    if (file_read(retained->path, RETAINED_MAX_BYTES, &file, &error))
        problem = retained_parse(&file, config, &content);
    else if (errno == ENOENT)
        return;

    if (problem)
        log_message(LEVEL_ERROR,
                    "the retained state in %s is not used, as %s; positions and tares are unknown",
                    retained->path, problem);
    FOR_EACH_BIT (unit,
                  problem ? low_bits(config->unit_count) : restore_content(retained, &content))
        unit_lose_position(&retained->engine->units[unit]);
    buffer_free(&file);
}

static bool create_file(struct retained *retained, struct error *error)
{
    struct buffer file = {0};
    retained_format(retained->records, retained->record_count, &file);
    store(retained, (struct retained_header *)file.data, false);
    retained->size = file.size;
    bool ok = file_stage(retained->path, file.data, file.size, error);
    buffer_free(&file);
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

struct retained *retained_open(const char *runtime_dir, const struct config *config,
                               struct engine *engine, struct drives *drives, struct error *error)
{
    struct retained *retained = allocate(1, sizeof *retained);
    *retained = (struct retained){
        .path = path_join(runtime_dir, "retained"), .engine = engine, .drives = drives};
    name_records(retained, config);
    restore(retained);
    if (!create_file(retained, error) || !map_file(retained, error)) {
        retained_close(retained, false);
        return NULL;
    }
    return retained;
}

bool retained_commit(struct retained *retained, struct error *error)
{
    return file_commit(retained->path, error);
}

void retained_close(struct retained *retained, bool orderly)
{
    if (!retained)
        return;
    if (orderly && !store(retained, retained->file, true))
        unlink(retained->path);
    if (retained->file)
        munmap(retained->file, retained->size);
    file_discard(retained->path);
    free(retained->records);
    free(retained->path);
    free(retained);
}
