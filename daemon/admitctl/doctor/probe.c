#include "admitctl/doctor/probe.h"

#include <stdlib.h>
#include <sys/prctl.h>

#include "admitctl/doctor/host.h"
#include "admitctl/progress.h"
#include "base/memory.h"
#include "base/thread.h"
#include "engine/axis/config.h"
#include "engine/engine.h"
#include "rt/pacer.h"

#define LOOK_INTERVAL_NS (100 * NS_PER_MS)

void probe_assume_saturation(struct config *config)
{
    for (int i = 0; i < config->engine.unit_count; i++)
        if (axis_config_of(config->engine.units[i]))
            ((struct axis_config *)config->engine.units[i])->plan.actuator.shortcut = SHORTCUT_NONE;
}

/* Every unit is pushed to and fro, since one that is idle or faulted computes less. */
static void push_units(struct input_frame *frame, const struct engine *engine, double time)
{
    double wave = sin(2 * M_PI * time);
    for (int i = 0; i < engine->config->unit_count; i++) {
        const struct unit_config *unit = engine->units[i].config;
        const struct axis_config *axis = axis_config_of(unit);
        double *value = frame->units[i].value;
        value[COMMON_SLOT(run)] = engine->units[i].out->running || !value[COMMON_SLOT(run)];
        frame->units[i].commands = engine->units[i].supervisor.fault ? BIT(COMMAND_CLEAR_FAULT) : 0;
        FOR_EACH_BIT (slot, unit->plan.forces)
            value[slot] = wave * (axis ? 2 * axis->admittance.dead_zone + 1 : 10);
        /* An arm takes no wrench that nobody has written. */
        frame->units[i].given |= axis ? 0 : unit->plan.forces;
        if (!axis)
            continue;
        value[SLOT(in.admittance.reference.position)] =
            engine->units[i].signals[SLOT(out.admittance.setpoint.position)];
        value[SLOT(in.actuator.demand)] = wave * fmin(axis->plan.actuator.max, LARGEST);
    }
}

static void tick_until_ended(struct probe *probe, struct engine *engine, struct input_frame *frame)
{
    int64_t period = to_ns(probe->config->period), spin = to_ns(probe->config->realtime.spin);
    struct pacer pacer = pacer_start(period, spin);
    /* The thread ends by itself: on one CPU it may leave the main thread little time. */
    int64_t end = pacer.deadline + to_ns(probe->duration);
    do {
        push_units(frame, engine, (double)probe->ticks * probe->config->period);
        struct wake wake = pacer_wait(&pacer);
        if (engine->config->unit_count)
            engine_step(engine, frame);
        int64_t spent = clock_now() - wake.time;
        histogram_add(&probe->lateness, wake.lateness);
        histogram_add(&probe->compute_time, spent);
        probe->ticks++;
        probe->missed += wake.missed;

        /* A configuration that is too heavy must not take the whole CPU at real-time priority. */
        if (spent + spin > period * 3 / 4)
            pacer.deadline = clock_now() + spent + period;
    } while (pacer.deadline < end && !atomic_load(&probe->ended));
}

static void *measure(void *argument)
{
    struct probe *probe = argument;
    struct engine *engine = engine_create(&probe->config->engine, true);
    struct input_frame *frame = allocate(1, sizeof *frame);
    frame_init(frame, engine->config);
    prctl(PR_SET_TIMERSLACK, 1);
    while (!atomic_load(&probe->released))
        sleep_for(NS_PER_MS);

    tick_until_ended(probe, engine, frame);
    free(frame);
    engine_destroy(engine);
    atomic_store(&probe->ended, true);
    return NULL;
}

bool probe_start(struct probe *probe, struct error *error)
{
    return thread_start(&probe->thread, "probe", measure, probe, error);
}

bool probe_run(struct probe *probe, struct error *error)
{
    struct progress progress = progress_begin(false);
    int64_t start = clock_now();
    int daemon = 0;
    atomic_store(&probe->released, true);
    while (!daemon && !atomic_load(&probe->ended)) {
        sleep_for(LOOK_INTERVAL_NS);
        double seconds = to_seconds(clock_now() - start);
        progress_show(&progress, "measured", seconds, lesser(seconds / probe->duration, 1));
        daemon = probe->yields_to_daemon ? doctor_find_daemon() : 0;
    }
    atomic_store(&probe->ended, true);
    pthread_join(probe->thread, NULL);
    progress_end(&progress);
    return !daemon ||
           FAIL(error, "stopped measuring, so as not to delay the admitd that started (process %d)",
                daemon);
}
