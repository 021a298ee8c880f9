#include "record/flight_file.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/thread.h"
#include "engine/states.h"

/* Numbered rather than dated: a controller's clock may go back at every boot. */
#define PREFIX "flight-"
#define RECORD_PATTERN PREFIX "[0-9]*-fault[0-9]*.rec"
#define SHUTDOWN_PATTERN PREFIX "[0-9]*-fault8.rec"
_Static_assert(FAULT_SHUTDOWN == 8, "as in the pattern");

/* The records in the folder, oldest first. */
struct shelf {
    struct dirent **entries;
    int count;
};

static bool matches(const char *pattern, const struct dirent *entry)
{
    return fnmatch(pattern, entry->d_name, 0) == 0;
}

static int is_record(const struct dirent *entry)
{
    return matches(RECORD_PATTERN, entry);
}

static int is_left_over(const struct dirent *entry)
{
    return matches(RECORD_PATTERN ".new", entry);
}

static unsigned long number_of(const struct dirent *entry)
{
    return strtoul(entry->d_name + sizeof PREFIX - 1, NULL, 10);
}

static int by_number(const struct dirent **a, const struct dirent **b)
{
    return (number_of(*a) > number_of(*b)) - (number_of(*a) < number_of(*b));
}

static struct shelf shelf_read(const char *folder, int (*wanted)(const struct dirent *))
{
    struct shelf shelf = {0};
    int count = scandir(folder, &shelf.entries, wanted, by_number);
    shelf.count = count > 0 ? count : 0;
    return shelf;
}

static void shelf_free(struct shelf *shelf)
{
    for (int i = 0; i < shelf->count; i++)
        free(shelf->entries[i]);
    free((void *)shelf->entries);
}

static bool remove_entry(const char *folder, const struct dirent *entry, struct error *error)
{
    char *path = path_join(folder, entry->d_name);
    bool ok = unlink(path) == 0 || FAIL(error, "%s: cannot remove it: %m", path);
    free(path);
    return ok;
}

/* Records of shutdowns go first, then the oldest. */
static bool make_room(const struct flight_file *file, const struct shelf *shelf,
                      struct error *error)
{
    int excess = shelf->count + 1 - file->keep;
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < shelf->count && excess > 0; i++) {
            if (matches(SHUTDOWN_PATTERN, shelf->entries[i]) != (pass == 0))
                continue;
            if (!remove_entry(file->folder, shelf->entries[i], error))
                return false;
            excess--;
        }
    }
    return true;
}

static bool may_be_kept(const struct flight_file *file, const struct shelf *shelf)
{
    int real = 0;
    for (int i = 0; i < shelf->count; i++)
        real += !matches(SHUTDOWN_PATTERN, shelf->entries[i]);
    return file->fault != FAULT_SHUTDOWN || real < file->keep;
}

/* What a kill in the middle of a write leaves. */
static void remove_left_overs(const char *folder)
{
    struct error ignored;
    struct shelf shelf = shelf_read(folder, is_left_over);
    for (int i = 0; i < shelf.count; i++)
        remove_entry(folder, shelf.entries[i], &ignored);
    shelf_free(&shelf);
}

static void log_failure(const struct error *error)
{
    log_message(LEVEL_ERROR, "the flight record is lost: %s", error->text);
}

static void release(struct flight_file *file)
{
    free(file->folder);
    free(file);
}

/* An old record goes only once the new one is safely on the disk. */
static void *write_file(void *argument)
{
    struct flight_file *file = argument;
    struct shelf shelf = shelf_read(file->folder, is_record);
    struct buffer path = {0};
    buffer_printf(&path, "%s/" PREFIX "%06lu-%s-fault%d.rec", file->folder,
                  shelf.count ? number_of(shelf.entries[shelf.count - 1]) + 1 : 1, file->axis,
                  file->fault);

    struct error error;
    if (!may_be_kept(file, &shelf))
        log_message(LEVEL_INFO, "no flight record of the shutdown: it would push out a fault's");
    else if (file_stage(path.data, file->bytes, file->size, &error) &&
             make_room(file, &shelf, &error) && file_commit(path.data, &error))
        log_message(LEVEL_NOTICE, "%s: flight record written to %s", file->axis, path.data);
    else
        log_failure(&error);
    remove_left_overs(file->folder);

    buffer_free(&path);
    shelf_free(&shelf);
    release(file);
    return NULL;
}

bool flight_file_start(pthread_t *thread, struct flight_file *file)
{
    struct error error;
    if (thread_start(thread, "flight-record", write_file, file, &error))
        return true;
    log_failure(&error);
    release(file);
    return false;
}
