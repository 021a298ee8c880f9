#include "admitd/tuning.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "config/document.h"
#include "config/paths.h"
#include "record/recorder.h"

static struct config_source source_of(const struct tuning *tuning, const struct buffer *text,
                                      const struct setting *settings, int count)
{
    return (struct config_source){tuning->file, buffer_text(text), text->size,
                                  FOR_MACHINE,  settings,          count};
}

static bool list_values(struct config_source source, struct listing *listing, struct error *error)
{
    struct config *config = config_read_values(&source, error);
    if (!config)
        return false;
    *listing = listing_of(config);
    config_free(config);
    return true;
}

static bool drop_outdated(const struct tuning *tuning, const struct buffer *text,
                          struct stored_values *stored, struct buffer *notes, struct error *error)
{
    struct listing file;
    if (stored->count == 0)
        return true;
    if (!list_values(source_of(tuning, text, NULL, 0), &file, error))
        return false;
    stored_values_drop_outdated(stored, &file, notes);
    listing_free(&file);
    return true;
}

static struct config *load(const struct tuning *tuning, const struct buffer *text,
                           const struct stored_values *stored, struct error *error)
{
    struct config_source source = source_of(tuning, text, stored->settings, stored->count);
    return config_load(&source, error);
}

/* Says so when a file is fine by itself, or its editor would look for the fault in vain. */
static void blame_stored_values(const struct tuning *tuning, const struct buffer *text,
                                struct error *error)
{
    struct error ignored;
    struct config *alone = load(tuning, text, &(struct stored_values){0}, &ignored);
    if (alone)
        error_prefix(error, "%s conflicts with a value that was set (see %s): ", tuning->file,
                     tuning->store.path);
    config_free(alone);
}

static bool stage_store(const struct tuning *tuning, const struct stored_values *stored,
                        struct error *error)
{
    struct buffer text = {0};
    stored_values_format(stored, &tuning->store, &text);
    bool ok = file_stage(tuning->store.path, text.data, text.size, error);
    buffer_free(&text);
    return ok;
}

bool tuning_open(struct tuning *tuning, const char *file, const char *state_dir,
                 struct error *error)
{
    *tuning = (struct tuning){.file = file};
    value_store_init(&tuning->store, state_dir, file);
    if (!file_read(file, DOCUMENT_MAX_BYTES, &tuning->text, error) ||
        !stored_values_read(&tuning->stored, &tuning->store, error))
        return false;

    struct stored_values kept = stored_values_copy(&tuning->stored);
    struct buffer notes = {0};
    if (drop_outdated(tuning, &tuning->text, &kept, &notes, error)) {
        tuning->running = tuning->first = load(tuning, &tuning->text, &kept, error);
        if (!tuning->first && kept.count)
            blame_stored_values(tuning, &tuning->text, error);
    }
    buffer_free(&notes);
    stored_values_free(&kept);
    return tuning->first;
}

void tuning_begin(struct tuning *tuning, struct exchange *exchange)
{
    struct buffer notes = {0};
    struct error error;
    tuning->exchange = exchange;
    drop_outdated(tuning, &tuning->text, &tuning->stored, &notes, &error);
    log_message(LEVEL_WARNING, "%s", buffer_text(&tuning->first->warnings));
    log_message(LEVEL_NOTICE, "%s", buffer_text(&notes));
    if (notes.size &&
        !(stage_store(tuning, &tuning->stored, &error) && file_commit(tuning->store.path, &error)))
        log_message(LEVEL_ERROR, "%s", error.text);
    for (int i = 0; i < tuning->stored.count; i++)
        log_message(LEVEL_NOTICE, "%s: %s was set, in place of the file's %s",
                    tuning->stored.settings[i].path, tuning->stored.settings[i].value,
                    tuning->stored.file_values[i]);
    if (tuning->store.others_count)
        log_message(LEVEL_NOTICE, "%s also holds values for other files, which are not used: %d",
                    tuning->store.path, tuning->store.others_count);
    buffer_free(&notes);
}

static void release(const struct tuning *tuning, struct config *config)
{
    if (config != tuning->first)
        config_free(config);
}

void tuning_close(struct tuning *tuning)
{
    release(tuning, tuning->running);
    config_free(tuning->first);
    stored_values_free(&tuning->stored);
    buffer_free(&tuning->text);
    value_store_free(&tuning->store);
}

static void describe_change(const struct listed *old, const struct listed *new, void *out)
{
    buffer_printf(out, "%s: %s -> %s\n", new->path, old->value, new->value);
}

static void report_changes(const struct config *old, const struct config *new, const char *verb,
                           struct tuning_report report)
{
    struct listing before = listing_of(old), after = listing_of(new);
    listing_compare(&before, &after, describe_change, report.changes);
    listing_free(&before);
    listing_free(&after);
    if (strcmp(buffer_text(&old->warnings), buffer_text(&new->warnings)) != 0)
        buffer_printf(report.notes, "%s", buffer_text(&new->warnings));

    log_message(LEVEL_NOTICE, "%s accepted%s\n%s%s", verb,
                report.changes->size ? ":" : "; no value changed", buffer_text(report.changes),
                buffer_text(report.notes));
}

/*
 * The store is written before the swap and renamed after it, so a kill at any moment leaves either
 * the old values or ones that the tick has accepted.
 */
static bool swap_in(struct tuning *tuning, struct config *next,
                    const struct stored_values *to_store, struct error *error)
{
    if (!config_allows_retune(tuning->running, next, error) ||
        (to_store && !stage_store(tuning, to_store, error)))
        return false;
    recorder_expect(tuning->recorder, next);
    if (!exchange_retune(tuning->exchange, next, error)) {
        file_discard(tuning->store.path);
        return false;
    }
    if (!to_store || file_commit(tuning->store.path, error))
        return true;

    struct error second;
    recorder_expect(tuning->recorder, tuning->running);
    if (exchange_retune(tuning->exchange, tuning->running, &second))
        return false;
    log_message(LEVEL_ERROR, "%s; the change is running, but will not survive a restart",
                error->text);
    return true;
}

/* Takes over `next` and `stored`, and frees them if it fails. `next` may be NULL. */
static bool apply(struct tuning *tuning, struct config *next, struct stored_values *stored,
                  bool store_changed, const char *verb, struct tuning_report report,
                  struct error *error)
{
    if (!next || !swap_in(tuning, next, store_changed ? stored : NULL, error)) {
        buffer_clear(report.notes);
        log_message(LEVEL_ERROR, "%s refused; the old tuning runs on: %s", verb, error->text);
        config_free(next);
        stored_values_free(stored);
        return false;
    }
    report_changes(tuning->running, next, verb, report);
    release(tuning, tuning->running);
    tuning->running = next;
    stored_values_free(&tuning->stored);
    tuning->stored = *stored;
    return true;
}

bool tuning_reload(struct tuning *tuning, struct tuning_report report, struct error *error)
{
    struct buffer text = {0};
    struct stored_values stored = stored_values_copy(&tuning->stored);
    struct config *next = NULL;
    if (file_read(tuning->file, DOCUMENT_MAX_BYTES, &text, error) &&
        drop_outdated(tuning, &text, &stored, report.notes, error)) {
        next = load(tuning, &text, &stored, error);
        if (!next && stored.count)
            blame_stored_values(tuning, &text, error);
    }

    bool ok =
        apply(tuning, next, &stored, stored.count != tuning->stored.count, "reload", report, error);
    atomic_store(&tuning->exchange->reload_refused, !ok);
    buffer_free(ok ? &tuning->text : &text);
    if (ok)
        tuning->text = text;
    return ok;
}

/* Stores single values only, whether they were set one by one or as a whole table. */
static bool store_differences(const struct tuning *tuning, const struct config *next,
                              struct stored_values *stored, struct error *error)
{
    struct listing file, wanted;
    if (!list_values(source_of(tuning, &tuning->text, NULL, 0), &file, error))
        return false;
    wanted = listing_of(next);
    for (int i = 0; i < wanted.count; i++) {
        const struct listed *entry = &wanted.entries[i];
        const struct listed *original = listing_find(&file, entry->path, i);
        if (original && strcmp(original->value, entry->value) != 0)
            stored_values_put(stored, entry->path, entry->value, original->value);
    }
    listing_free(&file);
    listing_free(&wanted);
    return true;
}

bool tuning_set(struct tuning *tuning, const struct setting *settings, int count,
                struct tuning_report report, struct error *error)
{
    int old_count = tuning->stored.count;
    struct setting *all = allocate(old_count + count, sizeof *all);
    for (int i = 0; i < old_count + count; i++)
        all[i] = i < old_count ? tuning->stored.settings[i] : settings[i - old_count];
    struct config_source source = source_of(tuning, &tuning->text, all, old_count + count);
    struct config *next = config_load(&source, error);
    free(all);

    struct stored_values stored = {0};
    if (next && !store_differences(tuning, next, &stored, error)) {
        config_free(next);
        next = NULL;
    }
    return apply(tuning, next, &stored, true, "set", report, error);
}

static bool forget_below(const struct tuning *tuning, const char *path,
                         struct stored_values *stored, struct error *error)
{
    struct found_param found;
    bool is_axis = config_find_axis(tuning->running, path, error) >= 0;
    if (!is_axis && !config_find_param(tuning->running, path, &found, error))
        return false;
    for (int i = stored->count - 1; i >= 0; i--)
        if (path_is_within(stored->settings[i].path, is_axis ? path : found.path))
            stored_values_remove(stored, i);
    return true;
}

bool tuning_unset(struct tuning *tuning, const char *const *paths, int count,
                  struct tuning_report report, struct error *error)
{
    struct stored_values stored = stored_values_copy(&tuning->stored);
    bool known = true;
    for (int i = 0; known && i < count; i++)
        known = forget_below(tuning, paths[i], &stored, error);
    bool changed = stored.count != tuning->stored.count;
    if (known && !changed)
        buffer_printf(report.notes, "nothing was set there\n");
    struct config *next = known ? load(tuning, &tuning->text, &stored, error) : NULL;
    return apply(tuning, next, &stored, changed, "unset", report, error);
}

bool tuning_list_file(const struct tuning *tuning, struct listing *listing, struct error *error)
{
    struct buffer text = {0};
    bool ok = file_read(tuning->file, DOCUMENT_MAX_BYTES, &text, error) &&
              list_values(source_of(tuning, &text, NULL, 0), listing, error);
    buffer_free(&text);
    return ok;
}
