#include "engine/engine.h"

#include <stdlib.h>

#include "base/memory.h"
#include "engine/tick.h"

_Static_assert(MAX_AXES <= ACTUATOR_MAX_JOBS, "all actuators go in one batch");

struct engine *engine_create(const struct engine_config *config, bool offline)
{
    struct engine *engine = allocate(1, sizeof *engine);
    *engine = (struct engine){
        .config = config,
        .offline = offline,
        .axes = allocate(config->axis_count, sizeof *engine->axes),
        .histories = allocate(config->axis_count, sizeof *engine->histories),
    };
    engine->batches =
        batches_create(config, engine->axes, admittance_kernel_for(vector_variant_fastest()));
    for (int i = 0; i < config->axis_count; i++) {
        for (int slot = 0; slot < INPUT_COUNT; slot++)
            engine->axes[i].signals.slot[slot] = signal_table[slot].row->initial;
        engine->axes[i].start.needs_edge = !offline && guards_run(&config->axes[i]);
    }
    return engine;
}

void engine_destroy(struct engine *engine)
{
    if (!engine)
        return;
    free(engine->axes);
    free(engine->histories);
    free(engine->batches.at);
    free(engine);
}

void engine_step(struct engine *engine, const struct input_frame *frame)
{
    supervisor_begin_tick(engine, frame);
    compliance_step(engine, frame);
    actuation_step(engine, frame);
    supervisor_end_tick(engine, frame);
}

int engine_retune_obstacle(const struct engine *engine, const struct engine_config *next)
{
    for (int i = 0; i < next->axis_count; i++) {
        const struct axis *axis = &engine->axes[i];
        const struct actuator_coefficients *limits = &next->axes[i].plan.actuator;
        double now = axis->signals.out.actuator.position, soon = axis->actuator.next.position;
        const struct actuator_coefficients *old = &engine->config->axes[i].plan.actuator;
        if (next->axes[i].actuator.present && !axis_is(axis, STATE_WAITING) &&
            ((lesser(now, soon) < limits->min && limits->min > old->min) ||
             (greater(now, soon) > limits->max && limits->max < old->max)))
            return i;
    }
    return -1;
}

uint64_t engine_retune_overruns(const struct engine *engine, const struct engine_config *next)
{
    uint64_t overruns = 0;
    for (int i = 0; i < next->axis_count; i++) {
        const struct axis_plan *old = &engine->config->axes[i].plan, *new = &next->axes[i].plan;
        if (admittance_would_overrun(&old->admittance, &new->admittance,
                                     &engine->axes[i].admittance, new->retune_ticks))
            overruns |= BIT(i);
    }
    return overruns;
}

void engine_retune(struct engine *engine, const struct engine_config *next)
{
    for (int i = 0; i < next->axis_count; i++) {
        const struct axis_plan *old = &engine->config->axes[i].plan, *new = &next->axes[i].plan;
        struct axis *axis = &engine->axes[i];
        if (old->admittance_hash != new->admittance_hash)
            admittance_retune(&old->admittance, &new->admittance, &axis->admittance,
                              &axis->signals.out.admittance, new->retune_ticks);
        if (old->sensor_hash != new->sensor_hash)
            sensor_retune(&old->sensor, &new->sensor, &axis->sensor, new->retune_ticks);
        if (old->canceller_hash != new->canceller_hash)
            canceller_retune(&engine->histories[i].canceller, &axis->admittance.canceller_glide,
                             &new->canceller, new->retune_ticks);
        if (!axis_is(axis, STATE_WAITING))
            actuation_retune(&engine->config->axes[i], &next->axes[i], &axis->actuator);
    }
    engine->config = next;
    batches_load(&engine->batches, next, engine->axes);
}

bool engine_is_stopping(const struct engine *engine)
{
    for (int i = 0; i < engine->config->axis_count; i++)
        if (axis_is(&engine->axes[i], STATE_STOPPING))
            return true;
    return false;
}

bool engine_is_at_rest(const struct engine *engine)
{
    for (int i = 0; i < engine->config->axis_count; i++)
        if (axis_is(&engine->axes[i], STATE_RUNNING) || axis_is(&engine->axes[i], STATE_STOPPING))
            return false;
    return true;
}
