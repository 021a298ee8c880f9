#include "admitd/tuning_report.h"

#include <string.h>

#include "base/log.h"
#include "config/behaviour.h"
#include "engine/axis/config.h"

/* The values of a preset that comes or goes are covered by the line for its list. */
static void describe_change(const struct listed *old, const struct listed *new, void *out)
{
    if (old && new)
        line_printf(out, "%s: %s%s -> %s%s", new->path, old->value,
                    old->is_inherited ? " (inherited)" : "", new->value,
                    new->is_inherited ? " (inherited)" : "");
}

static void describe_effect(const char *axis, const char *what, struct range old, struct range new,
                            struct buffer *out)
{
    if (old.min != new.min || old.max != new.max)
        line_printf(out, "%s: effective %s %s -> %s", axis, what, range_format(old).text,
                    range_format(new).text);
}

/* The tables are multiplied by coefficients, one of which is 2 unless the file says otherwise. */
static void describe_effects(const char *path, const struct axis_config *old,
                             const struct axis_config *new, struct buffer *out)
{
    if (!new || !new->admittance.present)
        return;
    struct behaviour before = behaviour_of(&old->plan.admittance);
    struct behaviour after = behaviour_of(&new->plan.admittance);
    describe_effect(path, "mass", before.mass, after.mass, out);
    describe_effect(path, "damping", before.damping, after.damping, out);
}

static void describe_tunings(const struct unit_config *old, const struct unit_config *new,
                             struct buffer *out)
{
    describe_effects(new->name, axis_config_of(old), axis_config_of(new), out);
    for (int number = 1; number <= new->presets.count &&number <= old->presets.count; number++)
        describe_effects(preset_path(new, unit_preset(new, number)->name).text,
                         axis_config_of(unit_tuning(old, number)),
                         axis_config_of(unit_tuning(new, number)), out);
}

void report_changes(const struct config *old, const struct config *new, struct tuning_report report)
{
    struct listing before = listing_of(old), after = listing_of(new);
    listing_compare(&before, &after, describe_change, report.changes);
    listing_free(&before);
    listing_free(&after);
    for (int i = 0; i < new->engine.unit_count; i++)
        describe_tunings(old->engine.units[i], new->engine.units[i], report.notes);
    if (strcmp(buffer_text(&old->warnings), buffer_text(&new->warnings)) != 0)
        buffer_printf(report.notes, "%s", buffer_text(&new->warnings));
}

void report_not_stored(const struct value_store *store, const struct stored_values *values,
                       const struct error *cause, struct buffer *out)
{
    line_printf(out, "warning: the change has taken effect, but is not stored: %s", cause->text);
    for (int i = 0; i < store->saved.count; i++) {
        const struct stored_value *old = &store->saved.at[i];
        int now = stored_values_find(values, old->path);
        if (now < 0 || strcmp(values->at[now].value, old->value) != 0)
            line_printf(out, "%s: a restart may bring back the stored %s", old->path, old->value);
    }
    for (int i = 0; i < values->count; i++)
        if (stored_values_find(&store->saved, values->at[i].path) < 0)
            line_printf(out, "%s: a restart may bring back the file's %s", values->at[i].path,
                        values->at[i].file_value);
    line_printf(out, "admitd keeps trying to store it, and 'admitctl status' shows when it has");
}

void log_stored_values(const struct value_store *store, const struct stored_values *values)
{
    if (store->is_behind)
        log_message(LEVEL_NOTICE, "the set values come from %s, as %s could not be written",
                    store->stand_in, store->path);
    if (store->may_be_stale)
        log_message(LEVEL_WARNING,
                    "%s could not be written, so its values may be older than the last that were "
                    "set; check them with 'admitctl diff'",
                    store->path);
    for (int i = 0; i < values->count; i++) {
        const struct stored_value *entry = &values->at[i];
        if (entry->is_unused)
            log_message(LEVEL_WARNING,
                        "%s: the set value %s is unused, as the file has no such axis or arm; it "
                        "is kept until 'admitctl unset %.*s'",
                        entry->path, entry->value, (int)strcspn(entry->path, "/"), entry->path);
        else
            log_message(LEVEL_NOTICE, "%s: %s was set, in place of the file's %s", entry->path,
                        entry->value, entry->file_value);
    }
    if (store->others_count)
        log_message(LEVEL_NOTICE, "%s also holds values for other files, which are not used: %d",
                    store->path, store->others_count);
}
