/* Times the whole engine's step for several cases, which take turns. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "bench/series.h"
#include "config/config.h"
#include "config/load.h"
#include "engine/axis/kind.h"
#include "engine/engine.h"

#define TICKS_PER_TURN 100
#define FIRST_PUSH_SECONDS 0.2
#define PUSH_TO_LIMIT 500

struct engine_case {
    const char *motion;
    struct config *config;
    struct engine *engine;
    struct input_frame frame;
    struct series times;
};

static bool moves(const struct engine_case *timed, const char *motion)
{
    return strcmp(timed->motion, motion) == 0;
}

static double force_of(const struct engine_case *timed, int axis, double seconds)
{
    if (moves(timed, "limit"))
        return PUSH_TO_LIMIT;
    return moves(timed, "decaying") && seconds > FIRST_PUSH_SECONDS ? 0 : hand_force(axis, seconds);
}

static void take_turn(struct engine_case *timed)
{
    for (int tick = 0; tick < TICKS_PER_TURN; tick++) {
        for (int i = 0; i < timed->config->engine.unit_count; i++) {
            double *value = timed->frame.units[i].value;
            value[SLOT(in.unit.run)] = value[SLOT(in.admittance.connect_spring)] = 1;
            value[SLOT(in.admittance.measured_torque)] =
                force_of(timed, i, timed->times.count * timed->config->period);
        }
        int64_t start = clock_now();
        engine_step(timed->engine, &timed->frame);
        series_add(&timed->times, clock_now() - start);
    }
}

static void check_outcome(const struct engine_case *timed)
{
    const struct axis_outputs *out = &engine_axis(timed->engine, 0)->signals->out;
    const struct pva *setpoint = &out->admittance.setpoint;
    double limit = axis_at(&timed->config->engine, 0)->plan.admittance.position.max;
    if (out->unit.state != STATE_RUNNING)
        give_up("%s: the axis is not running", timed->times.name);
    if (moves(timed, "limit") && fabs(setpoint->position) < limit * (1 - 1e-9))
        give_up("%s: the axis has not reached its limit", timed->times.name);
    if (moves(timed, "decaying") && fabs(setpoint->velocity) > 1e-90)
        give_up("%s: the velocity is still %g", timed->times.name, setpoint->velocity);
}

int main(int word_count, char **words)
{
    if (word_count < 4 || word_count % 2)
        give_up("Usage: engine_bench TICKS {FILE moving|decaying|limit}...");
    int ticks = whole_number(words[1]), count = word_count / 2 - 1;
    struct engine_case *cases = allocate(count, sizeof *cases);
    for (int i = 0; i < count; i++) {
        struct error error;
        struct engine_case *timed = &cases[i];
        if (!(timed->config = config_load_file(words[2 + 2 * i], FOR_MACHINE, &error)))
            give_up("%s", error.text);
        timed->motion = words[3 + 2 * i];
        timed->engine = engine_create(&timed->config->engine, true);
        frame_init(&timed->frame, &timed->config->engine);
        timed->times =
            series_create(ticks, "%s-%d", timed->motion, timed->config->engine.unit_count);
    }

    for (int tick = 0; tick < ticks; tick += TICKS_PER_TURN)
        for (int i = 0; i < count; i++)
            take_turn(&cases[i]);
    for (int i = 0; i < count; i++) {
        check_outcome(&cases[i]);
        series_finish(&cases[i].times);
        engine_destroy(cases[i].engine);
        config_free(cases[i].config);
    }
    free(cases);
}
