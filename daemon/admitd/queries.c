#include <string.h>

#include "admitd/requests.h"
#include "base/number.h"
#include "config/dump.h"
#include "config/paths.h"
#include "schema/nearest.h"

/* Parameters and signals, as of one tick. */
struct view {
    const struct tuning *tuning;
    struct listing listing;
    struct board_view board;
};

struct row {
    const char *path, *value, *unit, *note;
};

typedef void row_visitor(const struct row *row, void *context);

static void open_view(struct view *view, const struct tuning *tuning)
{
    view->tuning = tuning;
    view->listing = listing_of(tuning->running);
    view_init(&view->board, &tuning->exchange->board);
    view_read(&view->board, ALL_UNITS);
}

static int visit_parameters(const struct view *view, const char *prefix, row_visitor *call,
                            void *context)
{
    int count = 0;
    for (int i = 0; i < view->listing.count; i++) {
        const struct listed *entry = &view->listing.entries[i];
        /* What is unset and cannot be set is clutter, unless it is asked for by name. */
        bool is_clutter = entry->needs_restart && strcmp(entry->value, "null") == 0 &&
                          strcmp(entry->path, prefix) != 0;
        /* So is what a preset inherits, unless that preset is asked for. */
        is_clutter |= entry->is_inherited && strlen(prefix) < (size_t)entry->preset_length;
        if (entry->is_structure || is_clutter || !path_is_within(entry->path, prefix))
            continue;
        bool was_set = stored_values_find(&view->tuning->stored, entry->path) >= 0;
        const char *note = entry->is_inherited    ? entry->written
                           : was_set              ? "set"
                           : entry->needs_restart ? "needs a restart"
                                                  : "";
        call(&(struct row){entry->path, entry->value, entry->param->unit, note}, context);
        count++;
    }
    return count;
}

static int visit_signals(const struct view *view, const char *prefix, row_visitor *call,
                         void *context)
{
    const struct config *config = view->tuning->running;
    int count = 0;
    for (int unit = 0; unit < config->engine.unit_count; unit++) {
        const struct signal_table *table = unit_table(config->engine.units[unit]);
        for (int slot = 0; slot < table->count; slot++) {
            struct signal_path path = signal_path(config, (struct signal_ref){unit, slot});
            if (!unit_has_signal(config->engine.units[unit], slot) ||
                !path_is_within(path.text, prefix))
                continue;
            struct number_text value = number_format(view_signals(&view->board, unit)[slot] + 0.0);
            call(&(struct row){path.text, value.text, table->at[slot].row->unit,
                               slot < table->input_count ? "input" : "output"},
                 context);
            count++;
        }
    }
    return count;
}

static int visit_below(const struct view *view, const char *prefix, row_visitor *call,
                       void *context)
{
    int count = visit_parameters(view, prefix, call, context);
    return count + visit_signals(view, prefix, call, context);
}

static void offer_row(const struct row *row, void *nearest)
{
    nearest_offer(nearest, row->path);
}

static void print_value(const struct row *row, void *out)
{
    buffer_printf(out, "%s %s\n", row->path, row->value);
}

static void print_row(const struct row *row, void *context)
{
    struct buffer *out = context;
    buffer_printf(out, "%-50s %-22s %-7s %s", row->path, row->value, row->unit ? row->unit : "",
                  row->note);
    while (out->data[out->size - 1] == ' ')
        out->size--;
    buffer_printf(out, "\n");
}

/* The number of rows, or 0 with an error. */
static int print_path(const struct view *view, const char *path, row_visitor *print,
                      const struct request_call *call)
{
    struct found_param found;
    int count = visit_below(view, path, print, &call->reply->data);
    /* An alias, such as Simulink's name for a parameter. */
    if (count == 0 && config_find_param(view->tuning->running, path, &found, call->error))
        count = visit_below(view, found.path, print, &call->reply->data);
    if (count == 0) {
        struct nearest nearest = nearest_to(path);
        visit_below(view, "", offer_row, &nearest);
        error_set(call->error, "%.200s: no such parameter or signal; the nearest is '%s'", path,
                  nearest.word);
    }
    return count;
}

static int print_paths(const struct request_call *call, row_visitor *print)
{
    struct view view;
    open_view(&view, call->tuning);
    int rows = call->count ? 0 : print_path(&view, "", print, call);
    for (int i = 0; i < call->count; i++) {
        int more = print_path(&view, call->arguments[i], print, call);
        rows = more ? rows + more : 0;
        if (!more)
            break;
    }
    listing_free(&view.listing);
    view_free(&view.board);
    return rows;
}

bool query_list(const struct request_call *call)
{
    return print_paths(call, print_row);
}

bool query_get(const struct request_call *call)
{
    int rows = print_paths(call, print_value);
    if (rows == 1)
        buffer_consume(&call->reply->data, strcspn(call->reply->data.data, " ") + 1);
    return rows;
}

static void print_difference(const struct listed *file, const struct listed *running, void *context)
{
    const struct request_call *call = context;
    const struct listed *either = file ? file : running;
    if (!(file && running) && (!either->is_structure || either->preset_length))
        return;
    const char *path = either->path;
    bool was_set = stored_values_find(&call->tuning->stored, path) >= 0;
    buffer_printf(&call->reply->data, "%s: %s -> %s (%s)\n", path, file ? file->written : "absent",
                  running ? running->written : "absent",
                  was_set ? "set" : "the file has changed since it was loaded");
}

bool query_diff(const struct request_call *call)
{
    struct listing file;
    if (!tuning_list_file(call->tuning, &file, call->error))
        return false;
    struct listing running = listing_of(call->tuning->running);
    listing_compare(&file, &running, print_difference, (void *)call);
    listing_free(&file);
    listing_free(&running);
    return true;
}

bool query_diff_yaml(const struct request_call *call)
{
    struct listing file;
    if (!tuning_list_file(call->tuning, &file, call->error))
        return false;
    config_dump_differences(call->tuning->running, &file, &call->reply->data);
    listing_free(&file);
    return true;
}

bool query_dump(const struct request_call *call)
{
    config_dump(call->tuning->running, &call->reply->data);
    return true;
}
