#include "admitd/schema_json.h"

#include <string.h>

#include "base/encoding.h"
#include "schema/value.h"
#include "schema/walk.h"
#include "schema/warning.h"

json_t *text_json(const char *text)
{
    struct buffer utf8 = {0};
    struct error ignored;
    text_to_utf8(text, strlen(text), &utf8, &ignored);
    json_t *value = json_string(buffer_text(&utf8));
    buffer_free(&utf8);
    return value;
}

static int append_piece(const char *bytes, size_t size, void *out)
{
    buffer_append(out, bytes, size);
    return 0;
}

void json_append_to(struct buffer *out, json_t *value)
{
    json_dump_callback(value, append_piece, out, JSON_COMPACT);
    json_decref(value);
}

static json_t *words_json(const char *const *words, int most)
{
    json_t *list = json_array();
    for (int i = 0; i < most && words[i]; i++)
        json_array_append_new(list, json_string(words[i]));
    return list;
}

static json_t *table_json(const struct signal_table *table)
{
    json_t *list = json_array();
    for (int slot = 0; slot < table->count; slot++) {
        const struct signal_entry *entry = &table->at[slot];
        json_array_append_new(list,
                              json_pack("{ss ss ss? sb}", "path", entry->path, "unit",
                                        entry->row->unit ? entry->row->unit : "", "help",
                                        entry->row->help, "isInput", slot < table->input_count));
    }
    return list;
}

static json_t *unit_json(const struct unit_config *unit)
{
    json_t *slots = json_array();
    for (int slot = 0; slot < unit_table(unit)->count; slot++)
        if (unit_has_signal(unit, slot))
            json_array_append_new(slots, json_integer(slot));
    return json_pack("{ss ss so}", "name", unit->name, "kind", unit->kind->name, "slots", slots);
}

json_t *signals_json(const struct config *config)
{
    json_t *units = json_array(), *kinds = json_object(), *warnings = json_array();
    for (int i = 0; i < config->engine.unit_count; i++) {
        const struct unit_config *unit = config->engine.units[i];
        json_array_append_new(units, unit_json(unit));
        if (!json_object_get(kinds, unit->kind->name))
            json_object_set_new(kinds, unit->kind->name, table_json(unit_table(unit)));
    }
    for (int i = 0; i < WARNING_COUNT; i++)
        json_array_append_new(warnings, json_string(warning_texts[i].name));
    return json_pack("{sf so so so so so}", "period", config->period, "units", units, "kinds",
                     kinds, "states", words_json(state_names, STATE_COUNT), "faults",
                     words_json(fault_names, FAULT_COUNT), "warnings", warnings);
}

static const char *type_name(const struct param *param)
{
    switch (param->type) {
    case PARAM_BOOL:
        return "switch";
    case PARAM_CHOICE:
        return "choice";
    case PARAM_DURATION:
        return "duration";
    default:
        return param->flags & TABLE ? "table" : param_is_leaf(param) ? "value" : "section";
    }
}

static void put_text(json_t *object, const char *key, const char *text)
{
    if (text && *text)
        json_object_set_new(object, key, text_json(text));
}

static void put_value(json_t *entry, const struct visit *visit)
{
    struct buffer text = {0};
    value_format(visit->param, visit->field, &text);
    put_text(entry, "value", text.data);
    buffer_clear(&text);
    value_describe_range(visit->param, &text);
    put_text(entry, "range", text.data);
    buffer_free(&text);
    put_text(entry, "fallback", param_fallback(visit->group, visit->param));
    if (visit->preset)
        json_object_set_new(entry, "isInherited",
                            json_boolean(is_inherited(visit->preset, visit->field)));
    if (visit->param->type == PARAM_CHOICE)
        json_object_set_new(entry, "choices", words_json(visit->param->choices, MAX_TEXTS));
}

struct selection {
    const struct config *config;
    const char *unit;
    json_t *list;
};

static bool is_selected(const struct selection *selection, const struct visit *visit)
{
    if (selection->unit)
        return path_is_within(visit->path, selection->unit);
    for (int i = 0; i < selection->config->engine.unit_count; i++)
        if (path_is_within(visit->path, selection->config->engine.units[i]->name))
            return false;
    return !(visit->param->flags & ROOT_ITEMS);
}

static void add_parameter(const struct visit *visit, void *context)
{
    const struct selection *selection = context;
    if (!is_selected(selection, visit))
        return;
    json_t *entry =
        json_pack("{ss sb}", "type", type_name(visit->param), "needsRestart", visit->needs_restart);
    put_text(entry, "path", visit->path);
    put_text(entry, "help", visit->param->help);
    put_text(entry, "unit", visit->param->unit);
    if (param_is_leaf(visit->param))
        put_value(entry, visit);
    json_array_append_new(selection->list, entry);
}

json_t *parameters_json(const struct config *config, const char *unit)
{
    struct selection selection = {config, unit, json_array()};
    param_walk(&config_root, config, "", add_parameter, &selection);
    return selection.list;
}
