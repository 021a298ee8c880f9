/*
 * Runs the cases on stdin with seeded inputs, and prints for each a hash of every bit of every axis
 * after every tick. The inputs use no libm, so they are the same on any CPU.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "arm64/cases.h"
#include "base/hash.h"
#include "base/macros.h"
#include "base/memory.h"
#include "engine/engine.h"
#include "support/random.h"

#define TICKS_PER_TUNING 1000
#define HUM_TICKS 17

/* In axis ticks. Equal hashes would say nothing of a part that never ran. */
static struct {
    long moving, actuating, cancelling, notching, in_world, gliding, stopping;
} seen;

struct trial {
    struct random random;
    struct engine *engine;
    struct input_frame frame;
    double pushes[MAX_AXES];
    uint64_t hash;
};

static double some_value(struct random *random, int slot)
{
    if (signal_table[slot].kind != SIGNAL_NUMBER)
        return random_chance(random, slot == SLOT(in.admittance.connect_spring) ? 0.7 : 0.1);
    if (random_chance(random, 0.02))
        return NAN;
    return signal_table[slot].row->initial == 1 ? random_between(random, 0.1, 5)
                                                : random_between(random, -0.2, 0.2);
}

static void disturb(struct trial *trial, int axis, int tick)
{
    struct random *random = &trial->random;
    struct axis_frame *frame = &trial->frame.axes[axis];
    if (random_chance(random, 0.02)) {
        int first = SLOT(in.admittance), slot = first + random_below(random, INPUT_COUNT - first);
        frame->value[slot] = some_value(random, slot);
    }
    if (random_chance(random, 0.004))
        trial->pushes[axis] = random_between(random, -20, 20);
    if (tick == 0 || random_chance(random, 0.005))
        frame->value[SLOT(in.run)] = random_chance(random, 0.9);
    frame->value[SLOT(in.admittance.measured_torque)] =
        trial->pushes[axis] + 0.3 * (tick % HUM_TICKS) + random_between(random, -0.05, 0.05);
    frame->events = random_chance(random, 0.01) ? BIT(random_below(random, COMMAND_COUNT)) : 0;
}

static void observe(struct trial *trial, int index)
{
    const struct axis *axis = &trial->engine->axes[index];
    const struct axis_config *config = &trial->engine->config->axes[index];
    const struct axis_outputs *out = &axis->signals.out;
    for (size_t at = 0; at < sizeof *axis; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, (const char *)axis + at, sizeof word);
        trial->hash = hash_scramble(trial->hash ^ word);
    }
    bool moving = out->admittance.setpoint.velocity != 0;
    seen.moving += moving;
    seen.actuating += out->actuator.velocity != 0;
    seen.cancelling += out->admittance.noise_correction != 0;
    seen.notching += axis->sensor.notch_band != 0;
    seen.in_world += moving && config->world.present;
    seen.gliding += moving && axis->admittance.glide.ticks_left;
    seen.stopping += out->state == STATE_STOPPING;
}

static uint64_t run_case(const struct engine_config *tunings, int number)
{
    struct trial trial = {.random = random_seeded(number), .engine = engine_create(tunings, true)};
    frame_init(&trial.frame, tunings);
    for (int tick = 0; tick < TUNINGS * TICKS_PER_TUNING; tick++) {
        const struct engine_config *due = &tunings[tick / TICKS_PER_TUNING];
        if (due != trial.engine->config && engine_retune_obstacle(trial.engine, due) < 0)
            engine_retune(trial.engine, due);
        for (int axis = 0; axis < tunings->axis_count; axis++)
            disturb(&trial, axis, tick);
        engine_step(trial.engine, &trial.frame);
        for (int axis = 0; axis < tunings->axis_count; axis++)
            observe(&trial, axis);
    }
    engine_destroy(trial.engine);
    return trial.hash;
}

/* The coefficients are worked out again, since that arithmetic has to agree as well. */
static struct engine_config read_tuning(const struct case_header *header)
{
    struct engine_config config = {header->period, (int)header->axis_count,
                                   allocate(header->axis_count, sizeof(struct axis_config))};
    if (header->axis_size != sizeof(struct axis_config) ||
        fread(config.axes, header->axis_size, header->axis_count, stdin) != header->axis_count) {
        fputs("the cases are cut short, or from another build\n", stderr);
        exit(EXIT_FAILURE);
    }
    for (int i = 0; i < config.axis_count; i++)
        axis_prepare(&config.axes[i], config.period, 100 * config.period);
    return config;
}

int main(void)
{
    struct case_header header;
    for (int number = 0; fread(&header, sizeof header, 1, stdin) == 1; number++) {
        struct engine_config tunings[TUNINGS];
        for (int i = 0; i < TUNINGS; i++)
            tunings[i] = read_tuning(&header);
        printf("case %d: %016" PRIx64 "\n", number, run_case(tunings, number));
        for (int i = 0; i < TUNINGS; i++)
            free(tunings[i].axes);
    }
    printf("axis ticks: %ld moving, %ld actuating, %ld cancelling, %ld notching, %ld in a world, "
           "%ld gliding, %ld stopping\n",
           seen.moving, seen.actuating, seen.cancelling, seen.notching, seen.in_world, seen.gliding,
           seen.stopping);
    return !(seen.moving && seen.actuating && seen.cancelling && seen.notching && seen.in_world &&
             seen.gliding && seen.stopping);
}
