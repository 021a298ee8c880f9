/*
 * Runs the cases on stdin with seeded inputs, and prints for each a hash of every bit of every unit
 * after every tick.
 */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "arm64/cases.h"
#include "arm64/unit_inputs.h"
#include "base/hash.h"
#include "base/macros.h"
#include "engine/arm/arm.h"
#include "engine/axis/kind.h"
#include "engine/engine.h"
#include "support/fingerprint.h"
#include "support/random_inputs.h"

#define TICKS_PER_TUNING 1000

/* Equal hashes would say nothing of a part that never ran, so the ticks of each are counted. */
static struct sighting {
    const char *what;
    long ticks;
} sightings[32];

static void see(const char *what, bool is_so)
{
    struct sighting *sighting = sightings;
    while (sighting->what && strcmp(sighting->what, what) != 0)
        sighting++;
    sighting->what = what;
    sighting->ticks += is_so;
}

static void observe_axis(const struct engine *engine, int index)
{
    const struct axis *axis = engine_axis(engine, index);
    const struct axis_outputs *out = &axis->signals->out;
    bool moving = out->admittance.setpoint.velocity != 0;
    see("an axis moving", moving);
    see("an axis actuating", out->actuator.velocity != 0);
    see("an axis cancelling", out->admittance.noise_correction != 0);
    see("an axis notching", axis->sensor.notch_band != 0);
    see("an axis in a world", moving && axis_at(engine->config, index)->world.present);
    see("an axis gliding", moving && axis->admittance.glide.ticks_left);
    see("an axis stopping", out->unit.state == STATE_STOPPING);
    see("an axis in a preset", moving && out->unit.active_preset);
}

static void observe_arm(const struct unit *unit)
{
    const struct arm_outputs *out = &signals_of_arm(unit)->out;
    const struct arm_state *state = unit->state;
    bool moving = !screw_is_zero(&out->twist);
    see("an arm moving", moving);
    see("an arm with no joints", moving && !model_of_arm(unit)->chain.count);
    see("an arm in a world", moving && config_of_arm(unit)->params.world.present);
    see("an arm with locks", moving && state->motion.locks.locked);
    see("an arm at a wall", out->held_by_walls);
    see("an arm at a joint's end", out->held_by_joints);
    see("an arm at a singularity", out->held_by_singularity);
    see("an arm gliding", moving && state->glide.ticks_left);
    see("an arm stopping", unit_is(unit, STATE_STOPPING));
    see("an arm taring", out->taring);
    see("an arm in a preset", moving && unit->out->active_preset);
    see("an arm pressing", out->in_contact);
    see("an arm being calmed", out->added_damping[LINEAR] > 0);
}

static void advance_inputs(struct random_inputs *inputs, const struct engine *engine, int tick,
                           bool reports)
{
    int axis_count = engine->config->kinds[0].count;
    random_inputs_advance(inputs, axis_count, tick);
    for (int i = 0; i < engine->config->unit_count; i++) {
        struct unit_frame *frame = &inputs->frame.units[i];
        int presets = engine->units[i].config->presets.count;
        if (i >= axis_count)
            unit_inputs_advance(frame, engine, i, reports, &inputs->random);
        if (presets && random_chance(&inputs->random, 0.003))
            frame->value[COMMON_SLOT(preset)] = random_below(&inputs->random, presets + 1);
    }
}

static uint64_t run_case(const struct engine_config *tunings, int number)
{
    struct random_inputs inputs = {.random = random_seeded(number)};
    struct engine *engine = engine_create(tunings, true);
    uint64_t hash = 0;
    frame_init(&inputs.frame, tunings);
    for (int tick = 0, running = 0; tick < TUNINGS * TICKS_PER_TUNING; tick++) {
        int due = tick / TICKS_PER_TUNING;
        if (due != running && engine_retune_obstacle(engine, &tunings[due]) < 0) {
            engine_retune(engine, &tunings[due]);
            running = due;
        }
        advance_inputs(&inputs, engine, tick, number % 3 == 0);
        engine_step(engine, &inputs.frame);
        for (int i = 0; i < tunings->unit_count; i++) {
            hash = hash_scramble(hash ^ unit_fingerprint(&engine->units[i]));
            if (axis_config_of(tunings->units[i]))
                observe_axis(engine, i);
            if (arm_config_of(tunings->units[i]))
                observe_arm(&engine->units[i]);
        }
    }
    engine_destroy(engine);
    return hash;
}

int main(void)
{
    struct engine_config tunings[TUNINGS];
    for (int count = 0; tuning_read(&tunings[count % TUNINGS], stdin); count++)
        if (count % TUNINGS == TUNINGS - 1)
            printf("case %d: %016" PRIx64 "\n", count / TUNINGS,
                   run_case(tunings, count / TUNINGS));

    bool saw_all = sightings[0].what;
    for (const struct sighting *sighting = sightings; sighting->what; sighting++) {
        printf("%9ld ticks of %s\n", sighting->ticks, sighting->what);
        if (!sighting->ticks)
            fprintf(stderr, "no case has %s\n", sighting->what);
        saw_all &= sighting->ticks > 0;
    }
    return !saw_all;
}
