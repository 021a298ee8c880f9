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
#include "engine/axis/kind.h"
#include "engine/engine.h"
#include "support/fingerprint.h"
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
    const struct axis *axis = engine_axis(trial->engine, index);
    const struct axis_config *config = axis_at(trial->engine->config, index);
    const struct axis_outputs *out = &axis->signals->out;
    trial->hash = hash_scramble(trial->hash ^ unit_fingerprint(&trial->engine->units[index]));
    bool moving = out->admittance.setpoint.velocity != 0;
    seen.moving += moving;
    seen.actuating += out->actuator.velocity != 0;
    seen.cancelling += out->admittance.noise_correction != 0;
    seen.notching += axis->sensor.notch_band != 0;
    seen.in_world += moving && config->world.present;
    seen.gliding += moving && axis->admittance.glide.ticks_left;
    seen.stopping += out->unit.state == STATE_STOPPING;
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
        random_inputs_advance(&trial.inputs, tunings->unit_count, tick);
        engine_step(trial.engine, &trial.inputs.frame);
        for (int axis = 0; axis < tunings->unit_count; axis++)
            observe(&trial, axis);
    }
    engine_destroy(trial.engine);
    return trial.hash;
}

/* The coefficients are worked out again, since that arithmetic has to agree as well. */
static struct engine_config read_tuning(const struct case_header *header)
{
    struct engine_config config = {.period = header->period};
    struct axis_config *axes = allocate(header->axis_count, sizeof *axes);
    if (header->axis_size != sizeof(struct axis_config) ||
        fread(axes, header->axis_size, header->axis_count, stdin) != header->axis_count) {
        fputs("the cases are cut short, or from another build\n", stderr);
        exit(EXIT_FAILURE);
    }
    engine_config_add(&config, &axis_kind, axes, (int)header->axis_count);
    for (int i = 0; i < config.unit_count; i++)
        axis_prepare(&axes[i], config.period, 100 * config.period);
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
            free(tunings[i].units[0]);
    }
    printf("axis ticks: %ld moving, %ld actuating, %ld cancelling, %ld notching, %ld in a world, "
           "%ld gliding, %ld stopping\n",
           seen.moving, seen.actuating, seen.cancelling, seen.notching, seen.in_world, seen.gliding,
           seen.stopping);
    return !(seen.moving && seen.actuating && seen.cancelling && seen.notching && seen.in_world &&
             seen.gliding && seen.stopping);
}
