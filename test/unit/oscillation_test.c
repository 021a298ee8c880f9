/* What counts as a sustained oscillation. */
#include <math.h>

#include "base/macros.h"
#include "model/oscillation.h"
#include "support/random.h"
#include "support/suite.h"

const char suite_name[] = "oscillation";

#define HERTZ 6

struct ringing {
    double kept_per_cycle; /* of what lies above `floor` */
    double floor, lopsided, noise;
};

/* The cycles until the watch trips, or infinity. */
static double cycles_until_fault(struct ringing ringing, int cycles, double phase)
{
    struct oscillation_params params = {.min_frequency = 2, .min_speed = 0.005, .cycles = cycles};
    struct oscillation_state state = {0};
    struct random random = random_seeded(1);
    for (int tick = 0; tick < 30000; tick++) {
        double turns = HERTZ * tick * 1e-3;
        double size = ringing.floor + (0.2 - ringing.floor) * pow(ringing.kept_per_cycle, turns);
        double velocity = size * (sin(2 * M_PI * (turns + phase)) + ringing.lopsided) +
                          ringing.noise * size * random_between(&random, -1, 1);
        if (oscillation_step(&params, &state, velocity, 1e-3))
            return turns;
    }
    return INFINITY;
}

static const struct ringing dying[] = {
    {0.7, 0, 0, 0},  {0.85, 0, 0, 0},  {0.9, 0, 0, 0},    {0.95, 0, 0, 0},
    {0.98, 0, 0, 0}, {0.9, 0, 0.4, 0}, {0.97, 0, 0.4, 0}, {0.9, 0, 0, 0.01},
};

START_TEST(a_bounce_that_dies_down_is_no_fault)
{
    for (int cycles = 2; cycles <= 8; cycles++)
        for (int eighth = 0; eighth < 8; eighth++)
            ck_assert_msg(isinf(cycles_until_fault(dying[_i], cycles, eighth / 8.0)),
                          "%d cycles, phase %d/8", cycles, eighth);
}
END_TEST

static const struct {
    struct ringing ringing;
    double within_cycles;
} lasting[] = {
    {{1, 0, 0, 0}, 5.5},     {{1.02, 0, 0, 0}, 5.5},  {{1, 0, 0.4, 0}, 5.5},
    {{1, 0, 0, 0.02}, 5.5},  {{0.995, 0, 0, 0}, 5.5}, {{0.5, 0.1, 0, 0}, 11},
    {{0.8, 0.05, 0, 0}, 25},
};

START_TEST(one_that_lasts_grows_or_settles_at_a_size_is)
{
    for (int eighth = 0; eighth < 8; eighth++)
        ck_assert_double_le(cycles_until_fault(lasting[_i].ringing, 5, eighth / 8.0),
                            lasting[_i].within_cycles);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_bounce_that_dies_down_is_no_fault, 0, COUNT_OF(dying));
    tcase_add_loop_test(tests, one_that_lasts_grows_or_settles_at_a_size_is, 0, COUNT_OF(lasting));
}
