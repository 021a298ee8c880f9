#include "admitctl/ui/samples.h"

#include <string.h>

#include "admitd/schema_json.h"
#include "config/explain.h"
#include "config/listing.h"
#include "config/paths.h"

#define MAX_MARKS 256

bool samples_choose(struct samples *samples, const struct config *config,
                    const struct api_call *call)
{
    json_t *paths = json_object_get(call->arguments, "signals");
    if (!json_is_array(paths) || json_array_size(paths) > MAX_COLUMNS)
        return CALL_FAIL(call, API_MALFORMED, "signals: it must list up to %d paths", MAX_COLUMNS);
    for (size_t i = 0; i < json_array_size(paths); i++) {
        const char *path = json_string_value(json_array_get(paths, i));
        struct signal_ref signal;
        if (!config_find_signal(config, path ? path : "", &signal, call->error))
            return false;
        samples->columns[samples->column_count++] = signal_index(&config->engine, signal);
    }
    return true;
}

void samples_add(struct samples *samples, double tick, const double *signals)
{
    double row[1 + MAX_COLUMNS] = {tick};
    for (int i = 0; i < samples->column_count; i++)
        row[1 + i] = signals[samples->columns[i]];
    buffer_append(&samples->rows, row, (1 + samples->column_count) * sizeof *row);
}

bool samples_reply(struct samples *samples, json_t *head, const struct api_call *call)
{
    struct buffer text = {0}, *body = &call->reply->body;
    json_append_to(&text, head);
    while (text.size % sizeof(double))
        buffer_append(&text, " ", 1);
    call->reply->type = "application/octet-stream";
    buffer_append(body, &(double){(double)text.size}, sizeof(double));
    buffer_append(body, text.data, text.size);
    buffer_append(body, buffer_text(&samples->rows), samples->rows.size);
    buffer_free(&text);
    buffer_free(&samples->rows);
    return true;
}

static void add_mark(json_t *marks, uint64_t tick, const char *kind, struct buffer *words)
{
    if (json_array_size(marks) == MAX_MARKS)
        json_array_remove(marks, 0);
    json_array_append_new(marks, json_pack("{sf ss so}", "tick", (double)tick, "kind", kind, "text",
                                           text_json(buffer_text(words))));
    buffer_free(words);
}

static void describe_change(const struct listed *old, const struct listed *new, void *context)
{
    struct buffer *words = context;
    if (old && new)
        buffer_printf(words, "%s%s: %s → %s", words->size ? "\n" : "", new->path, old->value,
                      new->value);
}

static void mark_retune(const struct recording *recording, json_t *marks)
{
    struct buffer words = {0};
    struct listing before = listing_of(recording->retired), after = listing_of(recording->config);
    listing_compare(&before, &after, describe_change, &words);
    listing_free(&before);
    listing_free(&after);
    add_mark(marks, recording->clock.tick, "retune", &words);
}

static void mark_preset(const struct unit_config *unit, int number, uint64_t tick, json_t *marks)
{
    struct buffer words = {0};
    buffer_printf(&words, "%s: preset %d, %s", unit->name, number,
                  number ? unit_preset_name(unit, number) : "its own tuning");
    add_mark(marks, tick, "retune", &words);
}

void marker_look(struct marker *marker, const struct recording *recording, json_t *marks)
{
    const struct config *config = recording->config;
    if (marker->has_begun && marker->hash != config->hash && recording->retired)
        mark_retune(recording, marks);
    for (int i = 0; i < config->engine.unit_count; i++) {
        const struct unit_config *unit = config->engine.units[i];
        const double *out =
            recording->signals + unit->plan.first_signal + unit_table(unit)->input_count;
        double fault = out[COMMON_OUTPUT(fault)];
        if (marker->has_begun && fault != marker->faults[i] && fault > 0 && fault < FAULT_COUNT) {
            struct buffer words = {0};
            buffer_printf(&words, "%s: ", unit->name);
            explain_fault(config, i, (int)fault, out[COMMON_OUTPUT(fault_detail)], &words);
            add_mark(marks, recording->clock.tick, "fault", &words);
        }
        double preset = out[COMMON_OUTPUT(active_preset)];
        if (marker->has_begun && preset != marker->presets[i] && preset >= 0 &&
            preset <= unit->presets.count)
            mark_preset(unit, (int)preset, recording->clock.tick, marks);
        marker->faults[i] = fault;
        marker->presets[i] = preset;
    }
    marker->hash = config->hash;
    marker->has_begun = true;
}
