#include "admitd/tuning.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "config/document.h"
#include "config/load.h"
#include "config/paths.h"
#include "record/recorder.h"

static struct config_source source_of(const struct tuning *tuning, const struct buffer *text,
                                      const struct setting *settings, int count)
{
    return (struct config_source){tuning->file,
                                  buffer_text(text),
                                  text->size,
                                  FOR_MACHINE,
                                  settings,
                                  count,
                                  text == &tuning->text ? tuning->running : NULL};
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

static bool reconcile(const struct tuning *tuning, const struct buffer *text,
                      struct stored_values *stored, struct buffer *notes, struct error *error)
{
    struct listing file;
    if (stored->count == 0)
        return true;
    if (!list_values(source_of(tuning, text, NULL, 0), &file, error))
        return false;
    stored_values_reconcile(stored, &file, notes);
    listing_free(&file);
    return true;
}

/* The text, then the stored values that are in use, then the new settings. */
static struct config *load_with(const struct tuning *tuning, const struct buffer *text,
                                const struct stored_values *stored, const struct setting *settings,
                                int count, struct error *error)
{
    struct setting *all = allocate(stored->count + count, sizeof *all);
    int used = 0;
    for (int i = 0; i < stored->count; i++)
        if (!stored->at[i].is_unused)
            all[used++] = (struct setting){stored->at[i].path, stored->at[i].value};
    for (int i = 0; i < count; i++)
        all[used++] = settings[i];
    struct config_source source = source_of(tuning, text, all, used);
    struct config *config = config_load(&source, error);
    free(all);
    return config;
}

static struct config *load(const struct tuning *tuning, const struct buffer *text,
                           const struct stored_values *stored, struct error *error)
{
    return load_with(tuning, text, stored, NULL, 0, error);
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

static void store(struct tuning *tuning, struct buffer *notes)
{
    struct error error;
    struct buffer warning = {0};
    bool was_behind = tuning->store.is_behind;
    if (!value_store_write(&tuning->store, &tuning->stored, &error))
        report_not_stored(&tuning->store, &tuning->stored, &error, &warning);
    else if (was_behind)
        log_message(LEVEL_NOTICE, "the set values are stored again");
    log_lines(LEVEL_ERROR, buffer_text(&warning));
    buffer_printf(notes, "%s", buffer_text(&warning));
    buffer_free(&warning);
}

void tuning_catch_up(struct tuning *tuning)
{
    struct error ignored;
    if (tuning->store.is_behind && value_store_write(&tuning->store, &tuning->stored, &ignored))
        log_message(LEVEL_NOTICE, "the set values are stored again");
}

bool tuning_open(struct tuning *tuning, const char *file, const char *state_dir,
                 const char *runtime_dir, struct error *error)
{
    *tuning = (struct tuning){.file = file, .lock = PTHREAD_MUTEX_INITIALIZER};
    value_store_init(&tuning->store, state_dir, runtime_dir, file);
    if (!file_read(file, DOCUMENT_MAX_BYTES, &tuning->text, error) ||
        !value_store_read(&tuning->store, &tuning->stored, error))
        return false;

    struct stored_values kept = stored_values_copy(&tuning->stored);
    struct buffer notes = {0};
    if (reconcile(tuning, &tuning->text, &kept, &notes, error)) {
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
    reconcile(tuning, &tuning->text, &tuning->stored, &notes, &error);
    log_lines(LEVEL_WARNING, buffer_text(&tuning->first->warnings));
    log_lines(LEVEL_NOTICE, buffer_text(&notes));
    log_stored_values(&tuning->store, &tuning->stored);
    store(tuning, &notes);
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

static bool swap_in(struct tuning *tuning, const struct config *next, struct error *error)
{
    if (!config_allows_retune(tuning->running, next, error))
        return false;
    recorder_expect(tuning->recorder, next);
    return exchange_retune(tuning->exchange, next, error);
}

/*
 * Takes over `next` and `stored`, and frees them if it fails. `next` may be NULL. The store comes
 * last, so that no disk stands between a person and a slower machine, and so that a kill leaves
 * either the old values or ones that the tick has accepted.
 */
static bool apply(struct tuning *tuning, struct config *next, struct stored_values *stored,
                  const char *verb, struct tuning_report report, struct error *error)
{
    if (!next || !swap_in(tuning, next, error)) {
        buffer_clear(report.notes);
        log_message(LEVEL_ERROR, "%s refused; the old tuning runs on: %s", verb, error->text);
        config_free(next);
        stored_values_free(stored);
        return false;
    }
    struct config *old = tuning->running;
    pthread_mutex_lock(&tuning->lock);
    tuning->running = next;
    stored_values_free(&tuning->stored);
    tuning->stored = *stored;
    pthread_mutex_unlock(&tuning->lock);

    report_changes(old, next, report);
    release(tuning, old);
    log_message(LEVEL_NOTICE, "%s accepted%s", verb,
                report.changes->size ? ":" : "; no value changed");
    log_lines(LEVEL_NOTICE, buffer_text(report.changes));
    log_lines(LEVEL_NOTICE, buffer_text(report.notes));
    store(tuning, report.notes);
    return true;
}

bool tuning_reload(struct tuning *tuning, struct tuning_report report, struct error *error)
{
    struct buffer text = {0};
    struct stored_values stored = stored_values_copy(&tuning->stored);
    struct config *next = NULL;
    if (file_read(tuning->file, DOCUMENT_MAX_BYTES, &text, error) &&
        reconcile(tuning, &text, &stored, report.notes, error)) {
        next = load(tuning, &text, &stored, error);
        if (!next && stored.count)
            blame_stored_values(tuning, &text, error);
    }

    bool ok = apply(tuning, next, &stored, "reload", report, error);
    atomic_store(&tuning->exchange->reload_refused, !ok);
    buffer_free(ok ? &tuning->text : &text);
    if (ok)
        tuning->text = text;
    return ok;
}

/* A pipe gave its text once, and opening it again could block. */
static struct listing list_draft(const struct tuning *tuning, struct buffer *notes)
{
    struct stat status;
    struct buffer text = {0};
    struct error ignored;
    struct listing draft = {0};
    if (stat(tuning->file, &status) == 0 && !S_ISREG(status.st_mode))
        return draft;
    if (file_read(tuning->file, DOCUMENT_MAX_BYTES, &text, &ignored))
        draft = listing_of_draft(buffer_text(&text), text.size);
    if (draft.count == 0)
        buffer_printf(notes, "warning: the file cannot be read now, so any edit of these keys that "
                             "has not been loaded will count as newer than this\n");
    buffer_free(&text);
    return draft;
}

/* A mapping edits only the keys that it has. */
static void take_edit(const struct param *param, const char *path, const struct node *value,
                      const struct edit_views *views, struct stored_values *stored)
{
    if (param_is_leaf(param) || (param->flags & TABLE)) {
        stored_values_take_edit(stored, path, views);
        return;
    }
    for (int i = 0; value->kind == NODE_MAPPING && i < value->count; i++) {
        const struct param *member = param_find(param->members, value->pairs[i].key->text);
        char below[FULL_PATH_SIZE];
        path_extend(below, path, member->key);
        take_edit(member, below, value->pairs[i].value, views, stored);
    }
}

/* The settings are those that `next` was loaded with, and so are valid. */
static bool take_edits(const struct tuning *tuning, const struct config *next,
                       const struct setting *settings, int count, struct stored_values *stored,
                       struct buffer *notes, struct error *error)
{
    struct edit_views views = {.wanted = listing_of(next), .on_disk = list_draft(tuning, notes)};
    bool ok = list_values(source_of(tuning, &tuning->text, NULL, 0), &views.loaded, error);
    for (int i = 0; ok && i < count; i++) {
        struct found_param found;
        struct document value = {0};
        struct place where;
        ok = config_find_param(next, settings[i].path, &found, error) &&
             document_parse(&value, settings[i].value, strlen(settings[i].value), &where, error);
        if (ok)
            take_edit(found.param, found.path, value.root, &views, stored);
        document_free(&value);
    }
    listing_free(&views.wanted);
    listing_free(&views.loaded);
    listing_free(&views.on_disk);
    return ok;
}

bool tuning_set(struct tuning *tuning, const struct setting *settings, int count,
                struct tuning_report report, struct error *error)
{
    struct stored_values stored = stored_values_copy(&tuning->stored);
    struct config *next = load_with(tuning, &tuning->text, &stored, settings, count, error);
    if (next && !take_edits(tuning, next, settings, count, &stored, report.notes, error)) {
        config_free(next);
        next = NULL;
    }
    return apply(tuning, next, &stored, "set", report, error);
}

static bool names_preset(const struct engine_config *config, const char *path)
{
    for (int i = 0; i < config->unit_count; i++) {
        const struct unit_config *unit = config->units[i];
        for (int number = 1; number <= unit->presets.count; number++)
            if (strcmp(preset_path(unit, unit_preset(unit, number)->name).text, path) == 0)
                return true;
    }
    return false;
}

/* The path may be an alias, or belong to an axis that the file no longer has. */
static bool forget_below(const struct tuning *tuning, const char *path,
                         struct stored_values *stored, struct error *error)
{
    struct found_param found;
    if ((*path && stored_values_forget(stored, path)) ||
        names_preset(&tuning->running->engine, path) ||
        config_find_unit(tuning->running, path, error) >= 0)
        return true;
    if (!config_find_param(tuning->running, path, &found, error))
        return false;
    stored_values_forget(stored, found.path);
    return true;
}

bool tuning_unset(struct tuning *tuning, const char *const *paths, int count,
                  struct tuning_report report, struct error *error)
{
    struct stored_values stored = stored_values_copy(&tuning->stored);
    bool known = true;
    for (int i = 0; known && i < count; i++)
        known = forget_below(tuning, paths[i], &stored, error);
    if (known && stored.count == tuning->stored.count)
        buffer_printf(report.notes, "nothing was set there\n");
    struct config *next = known ? load(tuning, &tuning->text, &stored, error) : NULL;
    return apply(tuning, next, &stored, "unset", report, error);
}

bool tuning_list_file(const struct tuning *tuning, struct listing *listing, struct error *error)
{
    struct buffer text = {0};
    bool ok = file_read(tuning->file, DOCUMENT_MAX_BYTES, &text, error) &&
              list_values(source_of(tuning, &text, NULL, 0), listing, error);
    buffer_free(&text);
    return ok;
}
