/*
 * An axis and an arm with random presets, changed at random moments, most of them in mid-glide.
 * No change may step a setpoint or break a limit, and an engine that is restored from a snapshot at
 * any moment goes on with the same bits. TEST_PRESET_CASES sets how long it runs.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "config/load.h"
#include "engine/arm/arm.h"
#include "engine/snapshot.h"
#include "support/path_judge.h"
#include "support/random.h"
#include "support/rig.h"

const char suite_name[] = "presets_random";

#define DEFAULT_CASES 120
#define TICKS_PER_CASE 3000
#define PRESET_COUNT 4
#define DT 2e-3
#define SLACK 1e-9

/* The bound on a step rests on these extremes of the choices. */
#define MOST_PUSH 20.0
#define LEAST_MASS 4.0
#define MOST_SPEED 0.4
#define STOP_TICKS 50

enum {
    AXIS,
    ARM
};

struct choice {
    const char *key, *values[5];
};

static const struct choice axis_choices[] = {
    {"massLookup", {"2", "5", "20"}},
    {"dampingLookup", {"15", "100", "{x: [0, 0.4], y: [20, 60]}"}},
    {"measuredTorqueDeadZone", {"0.1", "3", "12"}},
    {"useNegativeCoefficients", {"true", "false"}},
    {"enable", {"true", "true", "true", "false"}},
    {"velocityIntegrator",
     {"{outputMin: -0.4, outputMax: 0.05}", "{outputMin: -0.05, outputMax: 0.4}",
      "{inputMin: -0.5, inputMax: 0.5}", "{inputMin: -5, inputMax: 2, outputMax: 0.1}"}},
    {"positionIntegrator",
     {"{outputMax: 0.02}", "{outputMin: -0.02}", "{outputMin: 0.03, outputMax: 0.1}"}},
    {"maxJerk", {"0", "5", "40", "2000"}},
    {0},
};

static const struct choice translation_choices[] = {
    {"massLookup", {"4", "10", "40"}},
    {"dampingLookup", {"30", "200", "{perDirection: [1, 2, 0.5]}"}},
    {"measuredTorqueDeadZone", {"0.1", "3"}},
    {"maxVelocity", {"0.02", "0.1", "0.4"}},
    {"maxAcceleration", {"0.5", "3"}},
    {0},
};

static const struct choice arm_choices[] = {
    {"free", {"[x, y, z]", "[x, y]", "[z]"}},
    {"workspace", {"{max: [0.02, 1, 1]}", "{min: [-1, -0.02, -0.03]}"}},
    {0},
};

static struct {
    struct random random;
    int seed, tick;
    struct config *config;
    struct engine *engine, *restored;
    struct input_frame frame;
    struct pva axis;
    double axis_preset;
    struct path_judge judge;
    struct vec3 tool, tool_velocity;
    uint64_t arm_tuning;
    double speed_found;
} run;
static long changes, ticks_braking[2], snapshots_gliding, ticks_easing;

#define AT_MOST(value, bound)                                                                      \
    REQUIRE((value) <= (bound), "seed %d, tick %d: %s is %.9g, above %.9g", run.seed, run.tick,    \
            #value, (double)(value), (double)(bound))

static bool chance(double probability)
{
    return random_chance(&run.random, probability);
}

static void write_some(struct buffer *yaml, const struct choice *choices)
{
    for (; choices->key; choices++) {
        int count = 0;
        while (choices->values[count])
            count++;
        if (chance(0.5))
            buffer_printf(yaml, "%s: %s, ", choices->key,
                          choices->values[random_below(&run.random, count)]);
    }
}

static struct config *random_units(void)
{
    struct buffer yaml = {0};
    buffer_printf(&yaml,
                  "version: 1\nperiod: 2ms\nretuneTime: 400ms\naxes:\n- name: x\n"
                  "  admittance: {massLookup: 2, dampingLookup: 40, damperTorqueLimit: 40,\n"
                  "    velocityIntegrator: {outputMin: -0.25, outputMax: 0.25},\n"
                  "    positionIntegrator: {outputMin: -0.3, outputMax: 0.3},\n"
                  "    maxJerk: %d}\n  presets:\n",
                  chance(0.5) ? 20 : 0);
    for (int i = 0; i < PRESET_COUNT; i++) {
        buffer_printf(&yaml, "  - {name: p%d, admittance: {", i);
        write_some(&yaml, axis_choices);
        buffer_printf(&yaml, "}}\n");
    }
    buffer_printf(&yaml, "arms:\n- name: arm\n  sensor: {wrench: baseAtTool}\n  free: [x, y, z]\n"
                         "  translation: {massLookup: 8, dampingLookup: 80, maxVelocity: 0.25,\n"
                         "    maxAcceleration: 2}\n  presets:\n");
    for (int i = 0; i < PRESET_COUNT; i++) {
        buffer_printf(&yaml, "  - {name: p%d, ", i);
        write_some(&yaml, arm_choices);
        buffer_printf(&yaml, "translation: {");
        write_some(&yaml, translation_choices);
        buffer_printf(&yaml, "}}\n");
    }
    struct error error;
    struct config *config = config_load(
        &(struct config_source){
            .name = "random", .text = yaml.data, .size = yaml.size, .strictness = FOR_SIMULATION},
        &error);
    REQUIRE(config, "%s in\n%.2000s", error.text, yaml.data);
    buffer_free(&yaml);
    return config;
}

static void append(void *image, const void *bytes, size_t size)
{
    buffer_append(image, bytes, size);
}

static struct engine *restored_from(const struct engine *engine)
{
    const struct engine_config *config = &run.config->engine;
    struct buffer image = {0};
    uint64_t *words = allocate(1, snapshot_size_limit(config)), *next = words;
    snapshot_copy(engine, append, &image);
    snapshot_encode(config, image.data, words);

    struct engine *copy = engine_create(config, true);
    for (struct unit *unit = copy->units; unit < copy->units + config->unit_count; unit++) {
        memcpy(unit->signals, next, unit_table(unit->config)->count * sizeof *next);
        next += unit_table(unit->config)->count;
        const struct state_part *part;
        for (int i = 0; (part = state_part_at(unit->config->kind, i)); i++, next += 1 + *next)
            snapshot_load_part(unit, part, next + 1, *next);
    }
    ck_assert(snapshot_finish(copy));
    free(words);
    buffer_free(&image);
    return copy;
}

static void change_inputs(void)
{
    for (int unit = AXIS; unit <= ARM; unit++) {
        double *value = run.frame.units[unit].value;
        if (chance(0.008)) {
            value[COMMON_SLOT(preset)] = random_below(&run.random, PRESET_COUNT + 2);
            changes++;
        }
        int first = lowest_bit(run.config->engine.units[unit]->plan.forces);
        for (int i = 0; i < (unit == ARM ? 3 : 1); i++)
            if (chance(0.003))
                value[first + i] = random_between(&run.random, -MOST_PUSH, MOST_PUSH);
        if (chance(value[COMMON_SLOT(run)] ? 0.001 : 0.02))
            value[COMMON_SLOT(run)] = !value[COMMON_SLOT(run)];
    }
}

static struct path_limits limits_of(const struct admittance_model *model)
{
    return (struct path_limits){model->max_jerk > 0 ? model->max_jerk : INFINITY,
                                model->acceleration, model->gains.velocity, model->position};
}

static void check_differences(const struct admittance_model *model, double position)
{
    double preset = run.engine->units[AXIS].out->active_preset;
    if (preset != run.axis_preset)
        path_judge_change(&run.judge, limits_of(model));
    run.axis_preset = preset;
    REQUIRE(path_judge_accepts(&run.judge, position), "seed %d, tick %d: %s", run.seed, run.tick,
            run.judge.complaint);
}

static void check_axis(void)
{
    const struct admittance_model *model = &axis_at(run.engine->config, AXIS)->plan.admittance;
    struct pva now = engine_axis(run.engine, AXIS)->signals->out.admittance.setpoint,
               last = run.axis;
    double speed = (now.position - last.position) / DT, change = now.velocity - last.velocity;
    run.axis = now;
    check_differences(model, now.position);
    if (model->max_jerk > 0)
        return;

    /* Above a lowered limit the speed may only fall, and outside the travel it only moves in. */
    AT_MOST(speed, greater(model->gains.velocity.max, last.velocity) + SLACK);
    AT_MOST(-speed, -lesser(model->gains.velocity.min, last.velocity) + SLACK);
    AT_MOST(now.position, greater(model->position.max, last.position));
    AT_MOST(-now.position, -lesser(model->position.min, last.position));
    AT_MOST(greater(change, speed - last.velocity), model->acceleration.max * DT + SLACK);
    AT_MOST(-lesser(change, speed - last.velocity), -model->acceleration.min * DT + SLACK);

    /* With no acceleration limit an end of travel is hard, in any tuning. */
    if (now.position > model->position.min && now.position < model->position.max)
        AT_MOST(fabs(change), greater((MOST_PUSH + 40) / LEAST_MASS * DT, MOST_SPEED / STOP_TICKS));
}

static void check_arm(void)
{
    const struct unit *unit = &run.engine->units[ARM];
    const struct arm_params *params = &arm_config_of(unit->config)->params;
    struct vec3 tool = ((const struct arm_signals *)unit->signals)->out.pose.position;
    struct vec3 velocity = vec3_scale(1 / DT, vec3_sub(tool, run.tool));
    uint64_t tuning = arm_config_of(unit->config)->plan.hash;

    /* Each of two new walls may end a creep of 1 mm/s at once. */
    bool slows = vec3_length(velocity) < vec3_length(run.tool_velocity);
    double creep = tuning != run.arm_tuning && slows ? M_SQRT2 * 1e-3 : 0;
    AT_MOST(vec3_length(vec3_sub(velocity, run.tool_velocity)),
            params->feel[LINEAR].max_acceleration * DT * (1 + 1e-6) + creep);

    /* A lowered speed limit glides down from the speed that it finds. Presets may be alike. */
    const struct arm_state *state = unit->state;
    if (run.arm_tuning != tuning || !state->glide.ticks_left)
        run.speed_found = vec3_length(run.tool_velocity);
    run.arm_tuning = tuning;
    AT_MOST(vec3_length(velocity),
            greater(params->feel[LINEAR].max_velocity, run.speed_found) + SLACK);

    /* The walls and locks of the preset that it reports hold, whether it brakes or not. */
    AT_MOST(tool.x, greater(numbers_at(&params->workspace.max, 0, INFINITY), run.tool.x) + SLACK);
    AT_MOST(-tool.y, -lesser(numbers_at(&params->workspace.min, 1, -INFINITY), run.tool.y) + SLACK);
    if (params->free.count < 3)
        AT_MOST(fabs(params->free.count == 2 ? velocity.z : velocity.x), SLACK);
    run.tool = tool;
    run.tool_velocity = velocity;
}

static void run_case(int seed)
{
    memset(&run, 0, sizeof run);
    run.random = random_seeded(seed);
    run.seed = seed;
    run.config = random_units();
    const struct engine_config *config = &run.config->engine;
    run.engine = engine_create(config, true);
    run.judge = path_judge_begin(DT, limits_of(&axis_at(config, AXIS)->plan.admittance));
    frame_init(&run.frame, config);
    run.frame.units[ARM].given = config->units[ARM]->plan.forces;

    for (; run.tick < TICKS_PER_CASE; run.tick++) {
        const struct preset_state *preset = &run.engine->units[AXIS].preset;
        bool brakes = preset->wanted != preset->active;
        if (!run.restored || chance(brakes ? 0.05 : 0.005)) {
            engine_destroy(run.restored);
            run.restored = restored_from(run.engine);
            snapshots_gliding += engine_axis(run.engine, AXIS)->admittance.glide.ticks_left > 0;
        }
        /* By its twist, whose last rounding error is too small to show in the pose. */
        const struct arm_signals *arm = (const void *)run.engine->units[ARM].signals;
        bool moved[] = {unit_may_move(&run.engine->units[AXIS]), !screw_is_zero(&arm->out.twist)};
        change_inputs();
        engine_step(run.engine, &run.frame);
        engine_step(run.restored, &run.frame);
        REQUIRE(memcmp((const state_word *)run.engine->signals, run.restored->signals,
                       config->signal_count * sizeof(double)) == 0,
                "seed %d, tick %d: the restored engine differs", seed, run.tick);
        check_axis();
        check_arm();
        for (int unit = AXIS; unit <= ARM; unit++) {
            double asked = run.frame.units[unit].value[COMMON_SLOT(preset)];
            const struct unit_outputs *out = run.engine->units[unit].out;
            AT_MOST(out->fault, 0);
            bool waits = run.engine->units[unit].preset.wanted == asked && moved[unit];
            ticks_braking[unit] += waits && out->active_preset != asked;
            if (asked <= PRESET_COUNT)
                REQUIRE(out->active_preset == asked || waits,
                        "seed %d, tick %d: preset %g is ignored", seed, run.tick, asked);
        }
    }
    ticks_easing += run.judge.easing_ticks;
    engine_destroy(run.engine);
    engine_destroy(run.restored);
    config_free(run.config);
}

START_TEST(no_change_of_preset_steps_or_breaks_a_limit_and_all_replay)
{
    const char *asked = getenv("TEST_PRESET_CASES");
    int cases = (int)greater(asked ? strtod(asked, NULL) : 0, DEFAULT_CASES);
    for (int seed = 0; seed < cases; seed++)
        run_case(seed);
    printf("%ld changes in %d cases; %ld ticks of braking, %ld snapshots in mid-glide\n", changes,
           cases, ticks_braking[AXIS] + ticks_braking[ARM], snapshots_gliding);
    ck_assert(ticks_braking[AXIS] > 0 && ticks_braking[ARM] > 0 && snapshots_gliding > 0 &&
              ticks_easing > 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, no_change_of_preset_steps_or_breaks_a_limit_and_all_replay);
}
