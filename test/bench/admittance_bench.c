/*
 * The admittance step of every axis in a file, with its spring connected: once a period as a HAL
 * thread runs its blocks ("paced"), or back to back with warm caches ("hot").
 */
#include <string.h>

#include "bench/series.h"
#include "config/config.h"
#include "config/load.h"
#include "engine/axis/kind.h"
#include "model/admittance/bank.h"

static struct {
    struct admittance_inputs inputs;
    struct admittance_tick tick;
    struct admittance_state state;
    struct admittance_outputs outputs;
} axes[MAX_AXES];
static struct admittance_bank banks[MAX_AXES];

static int load_banks(const struct engine_config *engine)
{
    const struct admittance_kernel *kernel = admittance_kernel_for(vector_variant_fastest());
    struct admittance_job jobs[MAX_AXES];
    int count = 0;
    for (int i = 0; i < engine->unit_count; i++)
        jobs[i] = (struct admittance_job){&axis_at(engine, i)->plan.admittance, &axes[i].inputs,
                                          &axes[i].tick, &axes[i].state, &axes[i].outputs};
    for (int first = 0; first < engine->unit_count; first += kernel->lane_count)
        admittance_bank_load(&banks[count++], kernel, jobs + first,
                             (int)lesser(kernel->lane_count, engine->unit_count - first));
    return count;
}

static void push(int axis, double seconds)
{
    axes[axis].inputs = (struct admittance_inputs){.virtual_mass = 2 + sin(seconds),
                                                   .mass_factor = 1,
                                                   .damping_factor = 1,
                                                   .connect_spring = 1};
    axes[axis].tick = (struct admittance_tick){.force = hand_force(axis, seconds), .running = true};
}

int main(int word_count, char **words)
{
    if (word_count != 4)
        give_up("Usage: admittance_bench FILE paced|hot SAMPLES");
    struct error error;
    struct config *config = config_load_file(words[1], FOR_MACHINE, &error);
    if (!config)
        give_up("%s", error.text);
    const struct engine_config *engine = &config->engine;
    int bank_count = load_banks(engine);
    bool paced = strcmp(words[2], "paced") == 0;
    struct series times = series_create(whole_number(words[3]), "step");

    for (int64_t due = clock_now(); times.count < times.capacity; due += to_ns(config->period)) {
        if (paced)
            sleep_until(due);
        /* After the sleep and outside the timing, as is HAL's signal source. */
        for (int i = 0; i < engine->unit_count; i++)
            push(i, times.count * config->period);
        clock_now(); /* only the step should be cold, not the clock */
        int64_t start = clock_now();
        for (int i = 0; i < bank_count; i++)
            admittance_bank_step(&banks[i]);
        series_add(&times, clock_now() - start);
    }
    series_finish(&times);
    config_free(config);
}
