#include "admitctl/ui/prediction.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "admitd/schema_json.h"
#include "base/memory.h"
#include "config/dump.h"
#include "config/explain.h"
#include "config/load.h"
#include "config/paths.h"
#include "engine/engine.h"
#include "schema/value.h"

#define MAX_TICKS 200000
#define MAX_ROWS 2000
#define MAX_OUTPUTS 4
#define LEAD_SHARE 0.05

/* The simulated sensor reads true newtons, so the real one's calibration must not apply. */
static const char *const true_sensor[][2] = {
    {"sensor/scale", "1"},
    {"sensor/offset", "0"},
    {"sensor/loadLookup", "0"},
    {"sensor/bias", "null"},
};

static struct config *load_text(const struct buffer *yaml, const struct setting *settings,
                                int count, struct error *error)
{
    return config_load(&(struct config_source){.name = "",
                                               .text = buffer_text(yaml),
                                               .size = yaml->size,
                                               .strictness = FOR_SIMULATION,
                                               .settings = settings,
                                               .setting_count = count},
                       error);
}

/* An empty world in place of any that it has, and nothing else that pushes it or holds it back. */
static bool set_free(struct unit_config *unit, struct error *error)
{
    const struct param *world = param_find(unit->kind->list.members, "world");
    if (!world)
        return FAIL(error, "%s cannot be pushed by a simulated hand", unit->name);
    param_free_lists(world, param_field(world, unit));
    param_set_defaults(world, param_field(world, unit));
    *(bool *)param_field(world, unit) = true;
    slot_mask ours = unit->plan.forces | BIT(COMMON_SLOT(run)) | BIT(COMMON_SLOT(preset));
    FOR_EACH_BIT (slot, unit->plan.from_signals & ours)
        *(char *)unit_connection(unit, (int)slot) = '\0';
    return true;
}

static struct config *load_pushed(const struct config *freed, const struct unit_config *unit,
                                  const struct push *push, struct error *error)
{
    char paths[1 + 2 * COUNT_OF(true_sensor)][FULL_PATH_SIZE], hand[200];
    double from = LEAD_SHARE * push->seconds, until = from + push->seconds / 2;
    double edge = fmin(freed->period, from) / 2;
    snprintf(paths[0], sizeof paths[0], "%s/world/%.100s", unit->name, push->hand);
    snprintf(hand, sizeof hand, "{x: [%.17g, %.17g, %.17g, %.17g], y: [0, %.17g, %.17g, 0]}",
             from - edge, from, until - edge, until, push->size, push->size);
    struct setting settings[COUNT_OF(paths)] = {{paths[0], hand}};
    int count = 1;
    const char *preset = unit_preset_name(unit, push->preset);
    struct preset_path below = preset_path(unit, preset ? preset : "");
    for (int in_preset = 0; in_preset <= (preset != NULL); in_preset++) {
        for (int i = 0; i < COUNT_OF(true_sensor); i++) {
            struct found_param found;
            path_extend(paths[count], in_preset ? below.text : unit->name, true_sensor[i][0]);
            settings[count] = (struct setting){paths[count], (char *)true_sensor[i][1]};
            count += config_find_param(freed, paths[count], &found, error);
        }
    }

    struct buffer yaml = {0};
    config_dump(freed, &yaml);
    struct config *config = load_text(&yaml, settings, count, error);
    buffer_free(&yaml);
    return config;
}

/* The machines are where `signals` has their setpoints. An axis's own comes first, and wins. */
static void follow_setpoints(struct input_frame *frame, const struct engine_config *config,
                             const double *signals)
{
    for (int unit = 0; unit < config->unit_count; unit++) {
        const struct unit_config *own = config->units[unit];
        const struct signal_table *table = unit_table(own);
        for (int slot = table->count - 1; slot >= table->input_count; slot--) {
            struct signal_ref position = {unit, slot}, input;
            if (!(table->at[slot].flags & POSITION) || !unit_has_signal(own, slot) ||
                !own->kind->whereabouts || !own->kind->whereabouts(config, position, &input))
                continue;
            frame->units[input.unit].value[input.slot] = signals[signal_index(config, position)];
            frame->units[input.unit].given |= BIT(input.slot);
        }
    }
}

static bool all_have_started(const struct engine_config *config, const double *signals)
{
    for (int unit = 0; unit < config->unit_count; unit++) {
        struct signal_ref state = {unit, unit_table(config->units[unit])->input_count +
                                             COMMON_OUTPUT(state)};
        if (signals[signal_index(config, state)] == STATE_WAITING)
            return false;
    }
    return true;
}

/* Takes the inputs that shape the feel, such as the factors, but none that moves. */
static void take_live_inputs(struct input_frame *frame, const struct engine_config *config,
                             const double *live)
{
    for (int unit = 0; unit < config->unit_count; unit++) {
        const struct signal_table *table = unit_table(config->units[unit]);
        for (int slot = COMMON_INPUT_COUNT; slot < table->input_count; slot++) {
            const struct signal_entry *entry = &table->at[slot];
            unsigned moves = PERISHABLE | (entry->kind == SIGNAL_FLAG ? 0 : HELD);
            if (entry->kind == SIGNAL_COMMAND || (entry->flags & moves))
                continue;
            frame->units[unit].value[slot] = live[config->units[unit]->plan.first_signal + slot];
            frame->units[unit].given |= BIT(slot);
        }
    }
}

/* In the tick that raises them, as only then do the signals say what holds an arm back. */
static void note_warnings(json_t *notes, const struct unit *unit, uint64_t warnings)
{
    FOR_EACH_BIT (bit, warnings) {
        struct buffer words = {0};
        explain_warning(unit->config, unit->signals, (int)bit, &words);
        json_array_append_new(notes, text_json(words.data));
        buffer_free(&words);
    }
}

static void note_fault(json_t *notes, const struct config *config, int unit,
                       const struct unit_outputs *last)
{
    if (last->fault != FAULT_NONE) {
        struct buffer words = {0};
        explain_fault(config, unit, (int)last->fault, last->fault_detail, &words);
        json_array_append_new(notes, text_json(words.data));
        buffer_free(&words);
    }
}

static json_t *simulate(const struct config *config, int unit, const struct push *push,
                        const struct signal_ref *outputs)
{
    struct engine *engine = engine_create(&config->engine, true);
    struct input_frame *frame = allocate_aligned(1, sizeof *frame, _Alignof(struct input_frame));
    frame_init(frame, &config->engine);
    for (int i = 0; i < config->engine.unit_count; i++)
        frame->units[i].value[COMMON_SLOT(run)] = 1;
    frame->units[unit].value[COMMON_SLOT(preset)] = push->preset;
    frame->units[unit].given |= BIT(COMMON_SLOT(preset));
    if (push->live)
        take_live_inputs(frame, &config->engine, push->live);
    /* A unit that waits has no position, which is not to be taken as 0. */
    if (push->live && all_have_started(&config->engine, push->live))
        follow_setpoints(frame, &config->engine, push->live);

    json_t *rows = json_array(), *notes = json_array();
    const struct unit *pushed = &engine->units[unit];
    uint64_t noted = 0;
    long ticks = lround(push->seconds / config->period), stride = ticks / (MAX_ROWS + 1) + 1;
    for (long tick = 0; tick < ticks; tick++) {
        engine_step(engine, frame);
        follow_setpoints(frame, &config->engine, engine->signals);
        note_warnings(notes, pushed, warnings_in(pushed->out) & ~noted);
        noted |= warnings_in(pushed->out);
        if (tick % stride)
            continue;
        json_t *row = json_pack("[f]", (double)tick * config->period);
        for (size_t i = 0; i < json_array_size(push->signals); i++)
            json_array_append_new(row, json_real(engine_signal(engine, outputs[i])));
        json_array_append_new(rows, row);
    }
    note_fault(notes, config, unit, pushed->out);
    json_t *response = json_pack("{so so}", "rows", rows, "notes", notes);
    free(frame);
    engine_destroy(engine);
    return response;
}

static bool check_push(const struct config *config, const struct push *push,
                       struct signal_ref *outputs, struct error *error)
{
    if (!(push->seconds >= config->period && push->seconds <= MAX_TICKS * config->period))
        return FAIL(error, "the time must be from %g to %g s", config->period,
                    MAX_TICKS * config->period);
    if (json_array_size(push->signals) > MAX_OUTPUTS)
        return FAIL(error, "a prediction gives up to %d signals", MAX_OUTPUTS);
    for (size_t i = 0; i < json_array_size(push->signals); i++) {
        const char *path = json_string_value(json_array_get(push->signals, i));
        if (!config_find_signal(config, path ? path : "", &outputs[i], error))
            return false;
    }
    return true;
}

json_t *predict(const struct buffer *yaml, const char *unit, const struct push *push,
                struct error *error)
{
    struct signal_ref outputs[MAX_OUTPUTS];
    struct config *freed = load_text(yaml, NULL, 0, error), *pushed = NULL;
    int index = freed ? config_find_unit(freed, unit, error) : -1;
    if (index >= 0 && check_push(freed, push, outputs, error) &&
        set_free(freed->engine.units[index], error))
        pushed = load_pushed(freed, freed->engine.units[index], push, error);
    json_t *response = pushed ? simulate(pushed, index, push, outputs) : NULL;
    config_free(pushed);
    config_free(freed);
    return response;
}
