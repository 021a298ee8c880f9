/*
 * Runs the cases on stdin with seeded inputs, and prints for each a hash of every bit of every axis
 * after every tick.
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
#include "support/random_inputs.h"

#define TICKS_PER_TUNING 1000

/* In axis ticks. Equal hashes would say nothing of a part that never ran. */
static struct {
    long moving, actuating, cancelling, notching, in_world, gliding, stopping;
} seen;

struct trial {
    struct random_inputs inputs;
    struct engine *engine;
    uint64_t hash;
};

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
    struct trial trial = {.inputs.random = random_seeded(number),
                          .engine = engine_create(tunings, true)};
    frame_init(&trial.inputs.frame, tunings);
    for (int tick = 0; tick < TUNINGS * TICKS_PER_TUNING; tick++) {
        const struct engine_config *due = &tunings[tick / TICKS_PER_TUNING];
        if (due != trial.engine->config && engine_retune_obstacle(trial.engine, due) < 0)
            engine_retune(trial.engine, due);
        random_inputs_advance(&trial.inputs, tunings->axis_count, tick);
        engine_step(trial.engine, &trial.inputs.frame);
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
