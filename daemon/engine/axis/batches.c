#include "engine/axis/batches.h"

#include "base/memory.h"

static unit_mask unit_if_result(struct signal_ref signal)
{
    bool is_result = signal.slot >= SLOT(out.admittance) && signal.slot < SLOT(out.actuator);
    return is_result ? BIT(signal.unit) : 0;
}

/* The axes whose admittance outputs this one's model reads, and perhaps other units. */
static unit_mask axes_read(const struct axis_config *axis)
{
    unit_mask axes = 0;
    FOR_EACH_BIT (slot, axis->unit.plan.from_signals & low_bits(SLOT(in.actuator)))
        axes |= unit_if_result(axis->unit.plan.routes[slot].signal);
    FOR_EACH_BIT (table, axis->plan.driven)
        axes |= unit_if_result(axis->plan.table_inputs[table]);
    return axes;
}

struct batches batches_create(const struct engine *engine, struct unit_span span,
                              const struct admittance_kernel *kernel)
{
    struct batches batches = {.kernel = kernel};
    unit_mask groups[MAX_AXES] = {0}, *last = NULL;
    for (int i = span.first; i < span.first + span.count; i++) {
        const struct axis_config *axis = axis_at(engine->config, i);
        if (!axis_admits(axis)) {
            batches.without_model |= BIT(i);
            continue;
        }
        if (!last || count_bits(*last) == kernel->lane_count || (*last & axes_read(axis)))
            last = &groups[batches.count++];
        *last |= BIT(i);
    }

    batches.at = allocate_aligned(batches.count, sizeof *batches.at, _Alignof(struct batch));
    for (int i = 0; i < batches.count; i++)
        FOR_EACH_BIT (unit, groups[i])
            batches.at[i].units[batches.at[i].count++] = (int)unit;
    batches_load(&batches, engine, engine->config);
    return batches;
}

struct admittance_job admittance_job_of(const struct axis_config *config, struct axis *axis,
                                        struct admittance_tick *tick)
{
    return (struct admittance_job){&config->plan.admittance, &axis->signals->in.admittance, tick,
                                   &axis->admittance, &axis->signals->out.admittance};
}

void batches_load(struct batches *batches, const struct engine *engine,
                  const struct engine_config *config)
{
    for (struct batch *batch = batches->at; batch < batches->at + batches->count; batch++) {
        struct admittance_job jobs[ADMITTANCE_MAX_LANES];
        for (int lane = 0; lane < batch->count; lane++)
            jobs[lane] = admittance_job_of(axis_at(config, batch->units[lane]),
                                           engine_axis(engine, batch->units[lane]),
                                           &batch->members[lane].tick);
        admittance_bank_load(&batch->bank, batches->kernel, jobs, batch->count);
        batch->left_out = 0;
    }
}

void batch_load(struct batch *batch, const struct engine *engine, unsigned left_out)
{
    struct admittance_job jobs[ADMITTANCE_MAX_LANES];
    int count = 0;
    FOR_EACH_BIT (lane, low_bits(batch->count) & ~left_out) {
        const struct unit *unit = &engine->units[batch->units[lane]];
        jobs[count++] = admittance_job_of(axis_config_of(unit->config), unit->state,
                                          &batch->members[lane].tick);
    }
    if (count)
        admittance_bank_load(&batch->bank, batch->bank.kernel, jobs, count);
    batch->left_out = left_out;
}
