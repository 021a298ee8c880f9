/*
 * The status, as lines of "TYPE PATH VALUE" from which admitctl builds its JSON, so that the daemon
 * needs no JSON library. Types: i integer, n number, b boolean, s string, 0 null, a empty array.
 * In a path, a number indexes an array.
 */
#include <inttypes.h>
#include <stdio.h>

#include "admitd/requests.h"
#include "base/number.h"
#include "config/explain.h"
#include "schema/warning.h"

struct lines {
    struct buffer *out;
    char prefix[64];
};

static void put(const struct lines *lines, char type, const char *key, const char *value)
{
    size_t start = lines->out->size;
    buffer_printf(lines->out, "%c %s%s %s", type, lines->prefix, key, value);
    for (size_t i = start; i < lines->out->size; i++)
        if (lines->out->data[i] == '\n')
            lines->out->data[i] = ' ';
    buffer_printf(lines->out, "\n");
}

static void put_integer(const struct lines *lines, const char *key, uint64_t value)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, value);
    put(lines, 'i', key, text);
}

static void put_number(const struct lines *lines, const char *key, double value)
{
    put(lines, 'n', key, number_format(value + 0.0).text);
}

static void put_flag(const struct lines *lines, const char *key, bool value)
{
    put(lines, 'b', key, value ? "1" : "0");
}

static void put_histogram(struct buffer *out, const char *name, const struct histogram *histogram)
{
    struct lines lines = {.out = out};
    snprintf(lines.prefix, sizeof lines.prefix, "%s/", name);
    put_number(&lines, "p50", to_seconds(histogram_percentile(histogram, 0.5)));
    put_number(&lines, "p99", to_seconds(histogram_percentile(histogram, 0.99)));
    put_number(&lines, "p999", to_seconds(histogram_percentile(histogram, 0.999)));
    put_number(&lines, "max", to_seconds(histogram_percentile(histogram, 1)));
}

static void put_pva(struct lines lines, const char *name, struct pva pva, bool present)
{
    if (!present) {
        put(&lines, '0', name, "");
        return;
    }
    size_t used = strlen(lines.prefix);
    snprintf(lines.prefix + used, sizeof lines.prefix - used, "%s/", name);
    put_number(&lines, "position", pva.position);
    put_number(&lines, "velocity", pva.velocity);
    put_number(&lines, "acceleration", pva.acceleration);
}

static void put_warnings(const struct lines *lines, uint32_t warnings)
{
    int count = 0;
    put(lines, 'a', "warnings", "");
    FOR_EACH_BIT (bit, warnings) {
        char key[40];
        snprintf(key, sizeof key, "warnings/%d/name", count);
        put(lines, 's', key, warning_texts[bit].name);
        snprintf(key, sizeof key, "warnings/%d/text", count++);
        put(lines, 's', key, warning_texts[bit].words);
    }
}

static void put_axis(struct buffer *out, const struct config *config, int index,
                     const struct axis_outputs *outputs)
{
    const struct axis_config *axis = &config->engine.axes[index];
    struct lines lines = {.out = out};
    snprintf(lines.prefix, sizeof lines.prefix, "axes/%d/", index);
    put(&lines, 's', "name", axis->name);
    put(&lines, 's', "source", source_name(config, axis->plan.source));
    put(&lines, 's', "state", state_names[(int)outputs->state]);
    put_flag(&lines, "valid", outputs->valid);
    put_integer(&lines, "fault", (uint64_t)outputs->fault);

    struct buffer words = {0};
    if (outputs->fault != FAULT_NONE)
        explain_fault(config, (int)outputs->fault, outputs->fault_detail, &words);
    put(&lines, words.size ? 's' : '0', "faultText", buffer_text(&words));
    buffer_free(&words);
    put_warnings(&lines, (uint32_t)outputs->warnings);

    put(&lines, axis->admittance.present ? 'b' : '0', "enabled",
        outputs->admittance.enabled ? "1" : "0");
    put(&lines, axis->admittance.present ? 'n' : '0', "force",
        number_format(outputs->admittance.sensed_force + 0.0).text);
    put_pva(lines, "setpoint", outputs->admittance.setpoint, axis->admittance.present);
    put_pva(lines, "actuator", outputs->actuator, axis->actuator.present);
    put(&lines, axis->plan.sources ? 'n' : '0', "inputAge", number_format(outputs->input_age).text);
}

bool query_status(const struct request_call *call)
{
    const struct config *config = call->tuning->running;
    const struct exchange *exchange = call->tuning->exchange;
    struct lines lines = {.out = &call->reply->data};
    struct snapshot snapshot;
    board_read(&exchange->board, UINT64_MAX, &snapshot);

    char hash[9];
    snprintf(hash, sizeof hash, "%08x", config->hash);
    put(&lines, 's', "version", ADMITD_VERSION);
    put_integer(&lines, "pid", getpid());
    put(&lines, 's', "file", call->tuning->file);
    put(&lines, 's', "hash", hash);
    put_integer(&lines, "generation", snapshot.facts.generation);
    put_flag(&lines, "reloadRefused", atomic_load(&exchange->reload_refused));
    put_integer(&lines, "setValues", call->tuning->stored.count);
    put_flag(&lines, "realtime", atomic_load(&exchange->is_realtime));
    put_number(&lines, "period", config->period);
    put(&lines, 's', "clock", config->clock == CLOCK_MODE_INPUT ? "input" : "internal");
    put_integer(&lines, "ticks", snapshot.facts.tick);
    put_integer(&lines, "missedTicks", snapshot.facts.missed);
    put_histogram(lines.out, "lateness", &exchange->lateness);
    put_histogram(lines.out, "computeTime", &exchange->compute_time);

    put(&lines, 'a', "axes", "");
    for (int i = 0; i < config->engine.axis_count; i++)
        put_axis(lines.out, config, i, &snapshot.axes[i].out);
    return true;
}
