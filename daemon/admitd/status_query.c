/* The status, as JSON. Its keys are those of `admitctl status --json`, which scripts rely on. */
#include <jansson.h>
#include <stdlib.h>

#include "admitd/requests.h"
#include "config/explain.h"
#include "schema/warning.h"
#include "transport/device/condition_json.h"

/* jansson gives NULL for a number that is not finite or text that is not UTF-8: that is null. */
static void put(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, value ? value : json_null());
}

static json_t *number(double value)
{
    return json_real(value + 0.0);
}

static json_t *times_of(const struct histogram *histogram)
{
    return json_pack("{sf sf sf sf}", "p50", to_seconds(histogram_percentile(histogram, 0.5)),
                     "p99", to_seconds(histogram_percentile(histogram, 0.99)), "p999",
                     to_seconds(histogram_percentile(histogram, 0.999)), "max",
                     to_seconds(histogram_percentile(histogram, 1)));
}

static json_t *warnings_of(const struct unit_config *unit, const double *signals, uint64_t warnings)
{
    json_t *list = json_array();
    FOR_EACH_BIT (bit, warnings) {
        struct buffer words = {0};
        explain_warning(unit, signals, (int)bit, &words);
        json_array_append_new(
            list, json_pack("{ss ss?}", "name", warning_texts[bit].name, "text", words.data));
        buffer_free(&words);
    }
    return list;
}

static json_t *signal_value(const struct unit_config *unit, const double *signals, int slot)
{
    enum signal_kind kind = unit_table(unit)->at[slot].kind;
    return kind == SIGNAL_NUMBER ? number(signals[slot])
           : kind == SIGNAL_FLAG ? json_boolean(signals[slot] != 0)
                                 : json_integer((json_int_t)signals[slot]);
}

/* The signals from `*slot` on, which it moves past them. */
static json_t *object_of(const struct unit_config *unit, const double *signals,
                         const char *const *members, int *slot)
{
    json_t *object = json_object();
    for (; *members; members++)
        put(object, *members, signal_value(unit, signals, (*slot)++));
    return object;
}

static json_t *row_value(const struct unit_config *unit, const double *signals,
                         const struct status_row *row)
{
    int slot = row->slot;
    if (!unit_has_signal(unit, slot))
        return NULL;
    if (!row->repeats)
        return row->members ? object_of(unit, signals, row->members, &slot)
                            : signal_value(unit, signals, slot);
    json_t *list = json_array();
    for (int i = 0; i < row->repeats && unit_has_signal(unit, slot); i++)
        json_array_append_new(list, object_of(unit, signals, row->members, &slot));
    return list;
}

static json_t *preset_names(const struct unit_config *unit)
{
    json_t *names = json_array();
    for (int number = 1; number <= unit->presets.count; number++)
        json_array_append_new(names, json_string(unit_preset_name(unit, number)));
    return names;
}

static json_t *unit_status(const struct tuning *tuning, const struct board_view *view, int index)
{
    const struct config *config = tuning->running;
    const struct unit_config *unit = config->engine.units[index];
    const struct unit_outputs *out = view_status(view, index);
    struct buffer fault = {0};
    if (out->fault != FAULT_NONE)
        exchange_explain_fault(tuning->exchange, index, (int)out->fault, out->fault_detail, &fault);

    json_t *status = json_object();
    put(status, "name", json_string(unit->name));
    put(status, "source", json_string(source_name(config, unit->plan.source)));
    put(status, "state", json_string(state_names[(int)out->state]));
    put(status, "valid", json_boolean(out->valid != 0));
    put(status, "fault", json_integer((int)out->fault));
    put(status, "faultText", json_string(fault.data));
    put(status, "warnings", warnings_of(unit, view_signals(view, index), warnings_in(out)));
    for (const struct status_row *row = unit->kind->status; row->key; row++)
        put(status, row->key, row_value(unit, view_signals(view, index), row));
    put(status, "inputAge", unit->plan.sources ? number(out->input_age) : NULL);
    put(status, "activePreset", json_integer((int)out->active_preset));
    put(status, "activePresetName", json_string(unit_preset_name(unit, (int)out->active_preset)));
    put(status, "presets", preset_names(unit));
    buffer_free(&fault);
    return status;
}

bool query_status(const struct request_call *call)
{
    /* An admitctl that does not ask for JSON would misread it. */
    if (call->count == 0)
        return FAIL(call->error, CONTROL_OTHER_RELEASE);
    const struct tuning *tuning = call->tuning;
    const struct config *config = tuning->running;
    const struct exchange *exchange = tuning->exchange;
    struct board_view view;
    view_init(&view, &exchange->board);
    view_read(&view, ALL_UNITS);

    json_t *status = json_object();
    put(status, "version", json_string(ADMITD_VERSION));
    put(status, "pid", json_integer(getpid()));
    put(status, "file", json_string(tuning->file));
    put(status, "hash", json_sprintf("%08x", config->hash));
    put(status, "generation", json_integer((json_int_t)view.facts.generation));
    put(status, "reloadRefused", json_boolean(atomic_load(&exchange->reload_refused)));
    put(status, "setValues", json_integer(stored_values_in_use(&tuning->stored)));
    put(status, "setValuesStored", json_boolean(!atomic_load(&tuning->store.is_behind)));
    put(status, "realtime", json_boolean(atomic_load(&exchange->is_realtime)));
    put(status, "period", number(config->period));
    put(status, "clock", json_string(config->clock == CLOCK_MODE_INPUT ? "input" : "internal"));
    put(status, "ticks", json_integer((json_int_t)view.facts.tick));
    put(status, "missedTicks", json_integer((json_int_t)view.facts.missed));
    put(status, "lateness", times_of(&exchange->lateness));
    put(status, "computeTime", times_of(&exchange->compute_time));
    json_t *kinds = json_array();
    for (int number = 0; number < config->engine.kind_count; number++) {
        struct unit_span span = config->engine.kinds[number];
        json_t *units = json_array();
        for (int i = span.first; i < span.first + span.count; i++)
            json_array_append_new(units, unit_status(tuning, &view, i));
        put(status, span.kind->list.key, units);
        json_array_append_new(
            kinds, json_pack("{ss ss}", "name", span.kind->name, "key", span.kind->list.key));
    }
    put(status, "kinds", kinds);
    view_free(&view);
    json_t *devices = json_array();
    for (int i = 0; i < config->devices.count; i++)
        json_array_append_new(
            devices, device_condition_json(config_device(config, i), &exchange->device_health[i]));
    put(status, "devices", devices);

    char *text = json_dumps(status, JSON_COMPACT);
    bool ok = text || FAIL(call->error, "out of memory");
    buffer_printf(&call->reply->data, "%s", ok ? text : "");
    free(text);
    json_decref(status);
    return ok;
}
