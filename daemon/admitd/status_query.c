/* The status, as JSON. Its keys are those of `admitctl status --json`, which scripts rely on. */
#include <jansson.h>
#include <stdlib.h>

#include "admitd/requests.h"
#include "config/explain.h"
#include "schema/warning.h"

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

static json_t *motion_of(struct pva pva)
{
    return json_pack("{so? so? so?}", "position", number(pva.position), "velocity",
                     number(pva.velocity), "acceleration", number(pva.acceleration));
}

static json_t *warnings_of(uint64_t warnings)
{
    json_t *list = json_array();
    FOR_EACH_BIT (bit, warnings)
        json_array_append_new(list, json_pack("{ss ss}", "name", warning_texts[bit].name, "text",
                                              warning_texts[bit].words));
    return list;
}

static json_t *axis_status(const struct config *config, const struct axis_config *axis,
                           const struct axis_outputs *out)
{
    bool admits = axis->admittance.present;
    struct buffer fault = {0};
    if (out->fault != FAULT_NONE)
        explain_fault(config, (int)out->fault, out->fault_detail, &fault);

    json_t *status = json_object();
    put(status, "name", json_string(axis->name));
    put(status, "source", json_string(source_name(config, axis->plan.source)));
    put(status, "state", json_string(state_names[(int)out->state]));
    put(status, "valid", json_boolean(out->valid != 0));
    put(status, "fault", json_integer((int)out->fault));
    put(status, "faultText", json_string(fault.data));
    put(status, "warnings", warnings_of((uint64_t)out->warnings));
    put(status, "enabled", admits ? json_boolean(out->admittance.enabled != 0) : NULL);
    put(status, "force", admits ? number(out->admittance.sensed_force) : NULL);
    put(status, "setpoint", admits ? motion_of(out->admittance.setpoint) : NULL);
    put(status, "actuator", axis->actuator.present ? motion_of(out->actuator) : NULL);
    put(status, "inputAge", axis->plan.sources ? number(out->input_age) : NULL);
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
    struct snapshot snapshot;
    board_read(&exchange->board, UINT64_MAX, &snapshot);

    json_t *status = json_object(), *axes = json_array();
    put(status, "version", json_string(ADMITD_VERSION));
    put(status, "pid", json_integer(getpid()));
    put(status, "file", json_string(tuning->file));
    put(status, "hash", json_sprintf("%08x", config->hash));
    put(status, "generation", json_integer((json_int_t)snapshot.facts.generation));
    put(status, "reloadRefused", json_boolean(atomic_load(&exchange->reload_refused)));
    put(status, "setValues", json_integer(stored_values_in_use(&tuning->stored)));
    put(status, "setValuesStored", json_boolean(!atomic_load(&tuning->store.is_behind)));
    put(status, "realtime", json_boolean(atomic_load(&exchange->is_realtime)));
    put(status, "period", number(config->period));
    put(status, "clock", json_string(config->clock == CLOCK_MODE_INPUT ? "input" : "internal"));
    put(status, "ticks", json_integer((json_int_t)snapshot.facts.tick));
    put(status, "missedTicks", json_integer((json_int_t)snapshot.facts.missed));
    put(status, "lateness", times_of(&exchange->lateness));
    put(status, "computeTime", times_of(&exchange->compute_time));
    for (int i = 0; i < config->engine.axis_count; i++)
        json_array_append_new(axes,
                              axis_status(config, &config->engine.axes[i], &snapshot.axes[i].out));
    put(status, "axes", axes);

    char *text = json_dumps(status, JSON_COMPACT);
    bool ok = text || FAIL(call->error, "out of memory");
    buffer_printf(&call->reply->data, "%s", ok ? text : "");
    free(text);
    json_decref(status);
    return ok;
}
