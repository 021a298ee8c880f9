/* Stepping axes side by side in vector registers must change nothing. */
#include <stdlib.h>
#include <string.h>

#include "support/random_config.h"
#include "support/random_inputs.h"
#include "support/rig.h"

const char suite_name[] = "lanes";

#define CASES 60
#define TUNINGS 3
#define TICKS_PER_TUNING 600

static struct engine *engine_on(const struct admittance_kernel *kernel,
                                const struct engine_config *config)
{
    struct engine *engine = engine_create(config, true);
    free(engine->batches.at);
    engine->batches = batches_create(config, engine->axes, kernel);
    return engine;
}

/* Gives the number of axes that shared a bank. */
static int compare_with_one_at_a_time(const struct admittance_kernel *kernel, int seed)
{
    struct random_inputs inputs = {.random = random_seeded(seed)};
    struct config_shape shape = random_shape(&inputs.random);
    struct config *tunings[TUNINGS];
    for (int i = 0; i < TUNINGS; i++) {
        struct error error;
        tunings[i] = random_config_load(&shape, &inputs.random, &error);
        ck_assert_msg(tunings[i], "%s", error.text);
    }

    struct admittance_kernel one_lane = admittance_kernel_baseline;
    one_lane.lane_count = 1;
    struct engine *alone = engine_on(&one_lane, &tunings[0]->engine);
    struct engine *together = engine_on(kernel, &tunings[0]->engine);
    frame_init(&inputs.frame, alone->config);
    for (int tick = 0; tick < TUNINGS * TICKS_PER_TUNING; tick++) {
        const struct engine_config *due = &tunings[tick / TICKS_PER_TUNING]->engine;
        if (due != alone->config && engine_retune_obstacle(alone, due) < 0) {
            engine_retune(alone, due);
            engine_retune(together, due);
        }
        random_inputs_advance(&inputs, shape.axis_count, tick);
        engine_step(alone, &inputs.frame);
        engine_step(together, &inputs.frame);
        REQUIRE(memcmp((const char *)alone->axes, (const char *)together->axes,
                       shape.axis_count * sizeof(struct axis)) == 0,
                "seed %d, tick %d", seed, tick);
    }

    int sharing = alone->batches.count - together->batches.count;
    engine_destroy(alone);
    engine_destroy(together);
    for (int i = 0; i < TUNINGS; i++)
        config_free(tunings[i]);
    return sharing;
}

START_TEST(an_axis_gets_the_same_bits_beside_any_others_on_any_instruction_set)
{
    const struct admittance_kernel *last = NULL;
    for (int variant = 0; vector_variant_supported(variant); variant++) {
        const struct admittance_kernel *kernel = admittance_kernel_for(variant);
        if (kernel == last)
            continue;
        int sharing = 0;
        for (int seed = 0; seed < CASES; seed++)
            sharing += compare_with_one_at_a_time(kernel, seed);
        ck_assert_int_gt(sharing, CASES / 2);
        last = kernel;
    }
    ck_assert_ptr_nonnull(last);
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
    tcase_add_test(tests, an_axis_gets_the_same_bits_beside_any_others_on_any_instruction_set);
    tcase_add_test(tests, a_table_that_an_earlier_axis_drives_reads_it_in_the_same_tick);
    tcase_add_test(tests, an_axis_that_runs_off_the_scale_leaves_its_neighbour_alone);
}
