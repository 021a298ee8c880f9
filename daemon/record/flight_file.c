#include "record/flight_file.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/thread.h"
#include "engine/states.h"
#include "model/numeric.h"

/* Numbered rather than dated: a controller's clock may go back at every boot. */
#define PREFIX "flight-"
#define RECORD_PATTERN PREFIX "[0-9]*-fault[0-9]*.rec"
#define SHUTDOWN_PATTERN PREFIX "[0-9]*-fault8.rec"
_Static_assert(FAULT_SHUTDOWN == 8, "as in the pattern");

/* What a record leaves free, for the set values and the rest of the system: the less of these. */
#define RESERVE_BYTES 64e6
#define RESERVE_SHARE 0.1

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

/* By how much the folder would pass each of its limits with the new record. */
struct excess {
    int records;
    double budget, disk; /* bytes */
};

static double size_of(const char *folder, const struct dirent *entry)
{
    struct stat status;
    char *path = path_join(folder, entry->d_name);
    double size = lstat(path, &status) == 0 ? (double)status.st_size : 0;
    free(path);
    return size;
}

static struct excess excess_with(const struct flight_file *file, const struct shelf *shelf)
{
    struct excess excess = {shelf->count + 1 - file->keep,
                            (double)file->size - (double)file->budget, 0};
    for (int i = 0; i < shelf->count; i++)
        excess.budget += size_of(file->folder, shelf->entries[i]);
    struct statvfs disk;
    if (statvfs(file->folder, &disk) == 0 && disk.f_blocks) {
        double block = (double)disk.f_frsize;
        excess.disk = (double)file->size - (double)disk.f_bavail * block +
                      lesser(RESERVE_BYTES, RESERVE_SHARE * (double)disk.f_blocks * block);
    }
    return excess;
}

static bool is_over(struct excess excess)
{
    return excess.records > 0 || excess.budget > 0 || excess.disk > 0;
}

/*
 * Takes old records off the excess, and with an `error` to set also off the disk. Those of
 * shutdowns go first, then the oldest; a shutdown's never pushes out a fault's.
 */
static bool push_out(const struct flight_file *file, const struct shelf *shelf,
                     struct excess *excess, struct error *error)
{
    for (int pass = 0; pass < (file->fault == FAULT_SHUTDOWN ? 1 : 2); pass++) {
        for (int i = 0; i < shelf->count && is_over(*excess); i++) {
            if (matches(SHUTDOWN_PATTERN, shelf->entries[i]) != (pass == 0))
                continue;
            double size = size_of(file->folder, shelf->entries[i]);
            if (error && !remove_entry(file->folder, shelf->entries[i], error))
                return false;
            *excess =
                (struct excess){excess->records - 1, excess->budget - size, excess->disk - size};
        }
    }
    return true;
}

/* An old record goes only once the new one is safely on the disk, unless that is short of room. */
static bool shelve(const struct flight_file *file, const struct shelf *shelf, struct excess excess,
                   const char *path, struct error *error)
{
    bool is_short = excess.disk > 0;
    return (!is_short || push_out(file, shelf, &excess, error)) &&
           file_stage(path, file->bytes, file->size, error) &&
           (is_short || push_out(file, shelf, &excess, error)) && file_commit(path, error);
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

static void *write_file(void *argument)
{
    struct flight_file *file = argument;
    struct shelf shelf = shelf_read(file->folder, is_record);
    struct buffer path = {0};
    buffer_printf(&path, "%s/" PREFIX "%06lu-%s-fault%d.rec", file->folder,
                  shelf.count ? number_of(shelf.entries[shelf.count - 1]) + 1 : 1, file->unit,
                  file->fault);

    struct error error;
    struct excess excess = excess_with(file, &shelf), at_best = excess;
    push_out(file, &shelf, &at_best, NULL);
    if (at_best.disk > 0)
        log_message(LEVEL_ERROR, "the flight record is lost: it would leave too little room in %s",
                    file->folder);
    else if (is_over(at_best))
        log_message(LEVEL_INFO, "no flight record of the shutdown: it would push out a fault's");
    else if (shelve(file, &shelf, excess, path.data, &error))
        log_message(LEVEL_NOTICE, "%s: flight record written to %s", file->unit, path.data);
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
