/*
 * Axes that are stepped side by side in vector registers must get the bits of the scalar equations.
 * TEST_LANE_CASES sets how long that is tried.
 */
#include <stdlib.h>
#include <string.h>

#include "config/load.h"
#include "model/admittance/glide.h"
#include "model/admittance/scalar/step.h"
#include "support/fingerprint.h"
#include "support/random_config.h"
#include "support/random_inputs.h"
#include "support/rig.h"

const char suite_name[] = "lanes";

#define DEFAULT_CASES 60
#define TUNINGS 4
#define TICKS_PER_CASE 2000

enum situation {
    FREE,
    WITHOUT_DYNAMICS,
    DISABLED,
    CATCHING_UP,
    STOPPING,
    HELD_STILL,
    WAITING_FOR_RETUNE,
    GLIDING,
    MIXING_DEAD_ZONES,
    EASING_JOG,
    CANCELLING,
    SITUATION_COUNT,
};

/* What the scalar step has met. */
static struct {
    long ticks[SITUATION_COUNT], shared_banks;
    uint64_t warnings;
} met;

static void load_scalar(void *lanes, const struct admittance_job *jobs, int count)
{
    memcpy(lanes, jobs, count * sizeof *jobs);
}

static void step_scalar(void *lanes)
{
    struct admittance_job job;
    memcpy(&job, lanes, sizeof job);
    admittance_step_scalar(&job);

    const struct admittance_state *state = job.state;
    bool running = job.tick->running, stopping = admittance_is_stopping(state);
    bool moves = running && !stopping && job.outputs->enabled;
    met.ticks[job.inputs->disable_dynamics ? WITHOUT_DYNAMICS : FREE] += moves;
    met.ticks[DISABLED] += running && state->pinned;
    met.ticks[CATCHING_UP] += state->catching_up;
    met.ticks[STOPPING] += stopping;
    met.ticks[HELD_STILL] += !running && !stopping;
    met.ticks[WAITING_FOR_RETUNE] += job.tick->waits_for_retune;
    met.ticks[GLIDING] += moves && state->glide.ticks_left;
    met.ticks[MIXING_DEAD_ZONES] += state->glide.ticks_left && state->glide.zone.wide_share;
    met.ticks[EASING_JOG] += moves && state->jog_ease_ticks_left;
    met.ticks[CANCELLING] += job.outputs->noise_correction != 0;
    met.warnings |= job.tick->warnings;
}

static const struct admittance_kernel scalar_kernel = {1, load_scalar, step_scalar};

static struct batches *batches_of(const struct engine *engine)
{
    return &((struct axes *)engine_shared(engine, &axis_kind))->batches;
}

static struct engine *engine_on(const struct admittance_kernel *kernel,
                                const struct engine_config *config)
{
    struct engine *engine = engine_create(config, true);
    free(batches_of(engine)->at);
    *batches_of(engine) = batches_create(engine, config->kinds[0], kernel);
    return engine;
}

/* Adds what only a daemon sends: a reference that counts as written, and spells of braking. */
static void advance_inputs(struct random_inputs *inputs, int axis_count, int tick,
                           uint64_t *braking)
{
    random_inputs_advance(inputs, axis_count, tick);
    for (int axis = 0; axis < axis_count; axis++) {
        struct unit_frame *frame = &inputs->frame.units[axis];
        frame->given = BIT(SLOT(in.admittance.reference.position));
        if (random_chance(&inputs->random, *braking & BIT(axis) ? 0.02 : 0.002))
            *braking ^= BIT(axis);
        if (*braking & BIT(axis))
            frame->events |= EVENT_BRAKE;
    }
}

static void require_same_bits(const struct engine *scalar, const struct engine *lanes, int seed,
                              int tick)
{
    for (int axis = 0; axis < scalar->config->unit_count; axis++)
        if (unit_fingerprint(&scalar->units[axis]) != unit_fingerprint(&lanes->units[axis]))
            ck_abort_msg("seed %d, tick %d: axis %d differs", seed, tick, axis);
}

static void compare_with_scalar(const struct admittance_kernel *kernel, int seed)
{
    struct random_inputs inputs = {.random = random_seeded(seed)};
    struct config_shape shape = random_shape(&inputs.random);
    struct config *tunings[TUNINGS];
    for (int i = 0; i < TUNINGS; i++) {
        struct error error;
        tunings[i] = random_config_load(&shape, &inputs.random, &error);
        ck_assert_msg(tunings[i], "%s", error.text);
    }

    struct engine *scalar = engine_on(&scalar_kernel, &tunings[0]->engine);
    struct engine *lanes = engine_on(kernel, &tunings[0]->engine);
    uint64_t braking = 0;
    frame_init(&inputs.frame, scalar->config);
    for (int tick = 0; tick < TICKS_PER_CASE; tick++) {
        const struct engine_config *next = &tunings[random_below(&inputs.random, TUNINGS)]->engine;
        if (random_chance(&inputs.random, 0.005) && engine_retune_obstacle(scalar, next) < 0) {
            engine_retune(scalar, next);
            engine_retune(lanes, next);
            braking = 0;
        }
        advance_inputs(&inputs, shape.axis_count, tick, &braking);
        engine_step(scalar, &inputs.frame);
        engine_step(lanes, &inputs.frame);
        require_same_bits(scalar, lanes, seed, tick);
    }

    met.shared_banks += batches_of(scalar)->count - batches_of(lanes)->count;
    engine_destroy(scalar);
    engine_destroy(lanes);
    for (int i = 0; i < TUNINGS; i++)
        config_free(tunings[i]);
}

START_TEST(an_axis_gets_the_scalar_bits_beside_any_others_on_any_instruction_set)
{
    const char *asked = getenv("TEST_LANE_CASES");
    int cases = (int)greater(asked ? strtod(asked, NULL) : 0, DEFAULT_CASES);
    const struct admittance_kernel *last = NULL;
    for (int variant = 0; vector_variant_supported(variant); variant++) {
        const struct admittance_kernel *kernel = admittance_kernel_for(variant);
        for (int seed = 0; kernel != last && seed < cases; seed++)
            compare_with_scalar(kernel, seed);
        last = kernel;
    }

    /* The mix must reach what it is meant to try. */
    ck_assert_int_gt(met.shared_banks, cases / 2);
    for (int situation = 0; situation < SITUATION_COUNT; situation++)
        ck_assert_msg(met.ticks[situation] > 50, "situation %d is too rare", situation);
    uint64_t limits = WARNING(SPRING_LIMIT) | WARNING(DAMPER_LIMIT) | WARNING(TORQUE_LIMITER) |
                      WARNING(ACCELERATION_LIMIT) | WARNING(VELOCITY_LIMIT) |
                      WARNING(POSITION_LIMIT) | WARNING(MASS_FLOOR);
    ck_assert_uint_eq(met.warnings, limits);
}
END_TEST

START_TEST(no_gain_is_left_out_of_a_glide)
{
    double from[sizeof(struct admittance_gains) / sizeof(double)], to[COUNT_OF(from)];
    for (int i = 0; i < COUNT_OF(from); i++) {
        from[i] = 100 + i;
        to[i] = from[i] + 0.5;
    }
    struct admittance_glide glide = {.ticks = 2, .ticks_left = 1};
    struct admittance_gains target;
    memcpy(&glide.gains, from, sizeof from);
    memcpy(&target, to, sizeof to);

    double now[COUNT_OF(from)];
    struct admittance_gains gains = glide_gains(&glide, &target);
    memcpy(now, &gains, sizeof now);
    int dead_zone = offsetof(struct admittance_gains, dead_zone) / sizeof(double);
    for (int i = 0; i < COUNT_OF(now); i++)
        assert_exactly(now[i], i == dead_zone ? to[i] : from[i] + 0.25);
}
END_TEST

START_TEST(a_table_that_an_earlier_axis_drives_reads_it_in_the_same_tick)
{
    rig_start_axes(OFFLINE, "{name: x, admittance: *plain}, {name: y, admittance: {<<: *plain, "
                            "stiffnessLookup: {x: [0, 1], y: [0, 1], "
                            "input: x/admittance/outputPVA/position}, "
                            "stiffnessLookupLowPass: {enable: false}}}");
    rig_push(8, 10);
    ck_assert_double_gt(rig.setpoint->position, 0);
    assert_exactly(rig_read("y/admittance/stiffnessCoefficient"), rig.setpoint->position);
}
END_TEST

START_TEST(an_axis_that_runs_off_the_scale_leaves_its_neighbour_alone)
{
    rig_start_model("");
    rig_push(8, 200);
    double undisturbed = rig.setpoint->position;

    rig_start_axes(OFFLINE,
                   "{name: x, admittance: *plain}, "
                   "{name: y, admittance: {<<: *plain, massLookup: 1e-5, dampingLookup: 0}}");
    rig_write("y/admittance/measuredTorque", 1e9);
    rig_push(8, 200);
    assert_exactly(rig_read("y/fault"), FAULT_NUMERIC);
    assert_exactly(rig_read("y/admittance/outputPVA/position"), 0);
    assert_exactly(rig.setpoint->position, undisturbed);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, an_axis_gets_the_scalar_bits_beside_any_others_on_any_instruction_set);
    tcase_add_test(tests, no_gain_is_left_out_of_a_glide);
    tcase_add_test(tests, a_table_that_an_earlier_axis_drives_reads_it_in_the_same_tick);
    tcase_add_test(tests, an_axis_that_runs_off_the_scale_leaves_its_neighbour_alone);
}
