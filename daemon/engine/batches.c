#include "engine/batches.h"

#include "base/macros.h"
#include "base/memory.h"
#include "engine/engine.h"

static uint64_t axis_if_result(struct signal_ref signal)
{
    bool is_result = signal.slot >= SLOT(out.admittance) && signal.slot < SLOT(out.actuator);
    return is_result ? BIT(signal.axis) : 0;
}

/* The axes whose admittance outputs this one's model reads. */
static uint64_t axes_read(const struct axis_plan *plan)
{
    uint64_t axes = 0;
    FOR_EACH_BIT (slot, plan->from_signals & low_bits(SLOT(in.actuator)))
        axes |= axis_if_result(plan->routes[slot].signal);
    FOR_EACH_BIT (driver, plan->driven)
        axes |= axis_if_result(plan->drivers[driver]);
    return axes;
}

struct batches batches_create(const struct engine_config *config, struct axis *axes,
                              const struct admittance_kernel *kernel)
{
    struct batches batches = {.kernel = kernel};
    uint64_t groups[MAX_AXES] = {0}, *last = NULL;
    for (int i = 0; i < config->axis_count; i++) {
        if (!config->axes[i].admittance.present)
            continue;
        if (!last || __builtin_popcountll(*last) == kernel->lane_count ||
            (*last & axes_read(&config->axes[i].plan)))
            last = &groups[batches.count++];
        *last |= BIT(i);
    }

    batches.at = allocate_aligned(batches.count, sizeof *batches.at, _Alignof(struct batch));
    for (int i = 0; i < batches.count; i++)
        batches.at[i].axes = groups[i];
    batches_load(&batches, config, axes);
    return batches;
}

struct admittance_job admittance_job_of(const struct axis_config *config, struct axis *axis,
                                        struct admittance_tick *tick)
{
    return (struct admittance_job){&config->plan.admittance, &axis->signals.in.admittance, tick,
                                   &axis->admittance, &axis->signals.out.admittance};
}

void batches_load(struct batches *batches, const struct engine_config *config, struct axis *axes)
{
    for (struct batch *batch = batches->at; batch < batches->at + batches->count; batch++) {
        struct admittance_job jobs[ADMITTANCE_MAX_LANES];
        int count = 0;
        FOR_EACH_BIT (i, batch->axes) {
            jobs[count] =
                admittance_job_of(&config->axes[i], &axes[i], &batch->members[count].tick);
            count++;
        }
        admittance_bank_load(&batch->bank, batches->kernel, jobs, count);
    }
}
