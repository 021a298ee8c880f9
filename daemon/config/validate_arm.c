#include "config/validate_arm.h"

#include <libgen.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/memory.h"
#include "config/arm_devices.h"
#include "config/paths.h"
#include "config/tables.h"
#include "config/urdf.h"
#include "engine/arm/config.h"
#include "model/arm/check.h"

/* A change of tuning must not depend on a file that may have been moved or edited since. */
static bool copy_running_chain(const struct loader *loader, struct arm_config *arm)
{
    const struct config *running = loader->source->running;
    int index = running ? config_find_unit(running, arm->unit.name, loader->error) : -1;
    const struct arm_config *old = index >= 0 ? arm_config_of(running->engine.units[index]) : NULL;
    if (!old)
        return false;
    const struct list *chain = &old->params.chain;
    arm->params.chain =
        (struct list){allocate(chain->count, sizeof(struct chain_entry)), chain->count};
    memcpy(arm->params.chain.items, chain->items, chain->count * sizeof(struct chain_entry));
    return true;
}

bool read_arm_files(struct loader *loader, struct unit_config *unit)
{
    struct arm_config *arm = (struct arm_config *)unit;
    if (!arm->params.urdf[0] || arm->params.chain.count)
        return true;
    free(arm->params.chain.items);
    arm->params.chain.items = NULL;
    if (copy_running_chain(loader, arm))
        return true;

    char *file = duplicate(loader->source->name);
    char *path = arm->params.urdf[0] == '/' ? duplicate(arm->params.urdf)
                                            : path_join(dirname(file), arm->params.urdf);
    const char *key;
    bool ok = urdf_load(path, &arm->params, &key, loader->error) ||
              REFUSE_AS_TOLD(loader, unit->name, key);
    free(path);
    free(file);
    return ok;
}

bool validate_arm(struct loader *loader, struct unit_config *unit)
{
    struct arm_config *arm = (struct arm_config *)unit;
    if (!unit->supervision.guarded_start)
        return REFUSE(loader, unit->name, "supervision/guardedStart",
                      "an arm's start is always guarded");
    if (!check_table_shapes(loader, unit))
        return false;

    struct arm_verdict verdict = {0};
    if (!arm_check(&arm->params, loader->config->period, loader->source->strictness == FOR_MACHINE,
                   &verdict))
        return REFUSE(loader, unit->name, verdict.refusal.key, "%s", verdict.refusal.cause);
    for (int i = 0; i < verdict.warning_count; i++)
        loader_warn(loader, unit->name, verdict.warnings[i].key, "%s", verdict.warnings[i].cause);
    arm_config_prepare(arm, loader->config->period, loader->config->retune_time);
    return true;
}

bool link_arm(struct loader *loader, struct unit_config *unit)
{
    struct arm_config *arm = (struct arm_config *)unit;
    for (int i = 0; i < ARM_DRIVEN_TABLE_COUNT; i++) {
        const struct table_params *table =
            i < FIRST_SCRIPT_TABLE
                ? &arm->params.feel[i / ARM_TABLE_COUNT].tables[i % ARM_TABLE_COUNT].table
                : arm_script_table(&arm->params.world, i - FIRST_SCRIPT_TABLE);
        arm->plan.driven |= table->input[0] ? BIT(i) : 0;
        if (table->input[0] && !link_table(loader, unit, table, &arm->plan.table_inputs[i]))
            return false;
    }
    return link_arm_devices(loader, unit);
}
