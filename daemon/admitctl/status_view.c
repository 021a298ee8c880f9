#include "admitctl/status_view.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "admitctl/device_view.h"
#include "config/kinds.h"
#include "schema/units.h"
#include "transport/control/protocol.h"

json_t *status_fetch(const char *runtime_dir, struct error *error)
{
    struct control_reply reply;
    if (!control_call(runtime_dir, "status", 1, (char *[]){"json"}, &reply, error))
        return NULL;
    json_t *status = json_loads(buffer_text(&reply.data), 0, NULL);
    if (!status)
        error_set(error, "%s",
                  reply.refused ? buffer_text(&reply.messages) : CONTROL_OTHER_RELEASE);
    control_reply_free(&reply);
    return status;
}

struct page {
    line_printer *print;
    void *context;
};

PRINTF_LIKE(3, 4) static void line(const struct page *page, enum tone tone, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    page->print(tone, buffer_text(&text), page->context);
    buffer_free(&text);
}

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

struct cell {
    char text[32];
};

static struct cell cell_of(const json_t *value, double scale, int decimals)
{
    struct cell cell = {"-"};
    if (json_is_number(value))
        snprintf(cell.text, sizeof cell.text, "%.*f", decimals, json_number_value(value) * scale);
    return cell;
}

static void lay_out_times(const struct page *page, const char *label, const json_t *times)
{
    line(page, TONE_PLAIN, "%-9s p50 %.1f   p99 %.1f   p99.9 %.1f   max %.1f us", label,
         number_at(times, "p50") * 1e6, number_at(times, "p99") * 1e6,
         number_at(times, "p999") * 1e6, number_at(times, "max") * 1e6);
}

static void lay_out_daemon(const struct page *page, const json_t *status)
{
    bool realtime = json_is_true(json_object_get(status, "realtime"));
    line(page, TONE_HEADING, "admitd %s, process %.0f, %s", text_at(status, "version"),
         number_at(status, "pid"), text_at(status, "file"));
    line(page, TONE_PLAIN, "tuning    generation %.0f, hash %s, values set: %.0f",
         number_at(status, "generation"), text_at(status, "hash"), number_at(status, "setValues"));
    if (json_is_true(json_object_get(status, "reloadRefused")))
        line(page, TONE_WARNING, "          the last reload was refused; the log says why");
    if (json_is_false(json_object_get(status, "setValuesStored")))
        line(page, TONE_WARNING, "          the set values are not stored; the log says why");
    line(page, realtime ? TONE_PLAIN : TONE_WARNING,
         "tick      every %s, %s clock, %s; %.0f run, %.0f missed",
         duration_format(number_at(status, "period")).text, text_at(status, "clock"),
         realtime ? "real-time" : "NOT real-time", number_at(status, "ticks"),
         number_at(status, "missedTicks"));
    lay_out_times(page, "lateness", json_object_get(status, "lateness"));
    lay_out_times(page, "compute", json_object_get(status, "computeTime"));
}

#define AXIS_COLUMNS "%-*s  %-8s %9s %11s %10s %11s %10s"

static void lay_out_trouble(const struct page *page, const json_t *unit)
{
    if (number_at(unit, "fault"))
        line(page, TONE_FAULT, "  %s", text_at(unit, "faultText"));
    if (number_at(unit, "activePreset"))
        line(page, TONE_PLAIN, "  preset %.0f, %s", number_at(unit, "activePreset"),
             text_at(unit, "activePresetName"));
    if (json_is_false(json_object_get(unit, "enabled")))
        line(page, TONE_WARNING, "  disabled");
    if (json_is_true(json_object_get(unit, "taring")))
        line(page, TONE_WARNING, "  taring");
    const json_t *warnings = json_object_get(unit, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        line(page, TONE_WARNING, "  %s", text_at(json_array_get(warnings, i), "text"));
}

static enum tone tone_of(const json_t *unit)
{
    if (number_at(unit, "fault"))
        return TONE_FAULT;
    return strcmp(text_at(unit, "state"), "running") == 0 ? TONE_GOOD : TONE_PLAIN;
}

static void lay_out_axis(const struct page *page, const json_t *axis, int name_width)
{
    /* A position that is not valid is not shown, lest it be believed. */
    bool valid = json_is_true(json_object_get(axis, "valid"));
    const json_t *setpoint = valid ? json_object_get(axis, "setpoint") : NULL;
    const json_t *actuator = valid ? json_object_get(axis, "actuator") : NULL;
    line(page, tone_of(axis), AXIS_COLUMNS, name_width, text_at(axis, "name"),
         text_at(axis, "state"), cell_of(json_object_get(axis, "force"), 1, 3).text,
         cell_of(json_object_get(setpoint, "position"), 1, 6).text,
         cell_of(json_object_get(setpoint, "velocity"), 1, 5).text,
         cell_of(json_object_get(actuator, "position"), 1, 6).text,
         cell_of(json_object_get(axis, "inputAge"), 1e3, 0).text);
    lay_out_trouble(page, axis);
}

static void lay_out_axes(const struct page *page, const json_t *axes)
{
    int name_width = 4;
    for (size_t i = 0; i < json_array_size(axes); i++) {
        int length = (int)strlen(text_at(json_array_get(axes, i), "name"));
        name_width = length > name_width ? length : name_width;
    }
    line(page, TONE_PLAIN, "%s", "");
    line(page, TONE_HEADING, AXIS_COLUMNS, name_width, "axis", "state", "force", "setpoint",
         "velocity", "actuator", "age (ms)");
    for (size_t i = 0; i < json_array_size(axes); i++)
        lay_out_axis(page, json_array_get(axes, i), name_width);
}

/* On one line, or with more than four as a vector and the rest. */
static void lay_out_members(const struct page *page, const struct status_row *row,
                            const struct signal_entry *signals, const json_t *object)
{
    int count = (int)json_object_size(object);
    struct buffer text = {0};
    for (int i = 0; i < count && row->members[i]; i++) {
        const char *unit = signals[i].row->unit;
        buffer_printf(&text, " %3s %9s", row->members[i],
                      cell_of(json_object_get(object, row->members[i]), 1, 4).text);
        if (i + 1 < count && (i != 2 || count <= 4))
            continue;
        line(page, TONE_PLAIN, "  %-12s%s%s%s", i <= 2 || count <= 4 ? row->key : "", text.data,
             unit ? " " : "", unit ? unit : "");
        buffer_clear(&text);
    }
    buffer_free(&text);
}

/* A number, an object's numbers, or the first number of each object in a list. */
static void lay_out_row(const struct page *page, const struct status_row *row,
                        const struct signal_entry *signals, const json_t *value)
{
    struct buffer text = {0};
    if (json_is_object(value))
        lay_out_members(page, row, signals, value);
    if (json_is_real(value))
        buffer_printf(&text, " %9.4f%s%s", json_real_value(value), signals->row->unit ? " " : "",
                      signals->row->unit ? signals->row->unit : "");
    for (size_t i = 0; row->members && i < json_array_size(value); i++)
        buffer_printf(&text, " %9.4f", number_at(json_array_get(value, i), row->members[0]));
    if (text.size)
        line(page, TONE_PLAIN, "  %-12s%s", row->key, text.data);
    buffer_free(&text);
}

/* Any other kind, from whatever it reports. */
static void lay_out_unit(const struct page *page, const char *kind_name, const json_t *unit)
{
    const json_t *age = json_object_get(unit, "inputAge");
    line(page, TONE_PLAIN, "%s", "");
    if (json_is_number(age))
        line(page, tone_of(unit), "%s %s: %s, input age %s ms", kind_name, text_at(unit, "name"),
             text_at(unit, "state"), cell_of(age, 1e3, 0).text);
    else
        line(page, tone_of(unit), "%s %s: %s", kind_name, text_at(unit, "name"),
             text_at(unit, "state"));

    const struct kind_row *known = unit_kinds;
    while (known->kind && strcmp(known->kind->name, kind_name) != 0)
        known++;
    /* Before a start only the load is shown: it is what a user checks then, and no setpoint. */
    bool valid = json_is_true(json_object_get(unit, "valid"));
    for (const struct status_row *row = known->kind ? known->kind->status : NULL; row && row->key;
         row++) {
        const struct signal_entry *signals = &known->kind->signals->at[row->slot];
        if (valid || (signals->row->unit && strcmp(signals->row->unit, "N") == 0))
            lay_out_row(page, row, signals, json_object_get(unit, row->key));
    }
    lay_out_trouble(page, unit);
}

void status_lay_out(const json_t *status, line_printer *print, void *context)
{
    struct page page = {print, context};
    lay_out_daemon(&page, status);
    const json_t *kinds = json_object_get(status, "kinds");
    for (size_t number = 0; number < json_array_size(kinds); number++) {
        const json_t *kind = json_array_get(kinds, number),
                     *units = json_object_get(status, text_at(kind, "key"));
        if (number == 0 && json_array_size(units))
            lay_out_axes(&page, units);
        for (size_t i = 0; number > 0 && i < json_array_size(units); i++)
            lay_out_unit(&page, text_at(kind, "name"), json_array_get(units, i));
    }
    const json_t *devices = json_object_get(status, "devices");
    for (size_t i = 0; i < json_array_size(devices); i++) {
        line(&page, TONE_PLAIN, "%s", "");
        device_lay_out(json_array_get(devices, i), print, context);
    }
}
