#include "admitctl/signal_unit.h"

#include "engine/arm/config.h"

const char *signal_unit(const struct unit_config *unit, int slot)
{
    const struct signal_entry *signal = &unit_table(unit)->at[slot];
    const struct arm_config *arm = arm_config_of(unit);
    const char *declared = signal->row->unit;
    if (!arm || !declared)
        return declared;
    const struct chain *chain = &arm->plan.model.chain;
    int joint = signal->block - FIRST_JOINT_BLOCK;
    bool is_length = slot == ARM_SLOT(out.following_error)
                         ? chain->count == 0
                         : joint >= 0 && joint < chain->count && chain->joints[joint].slides;
    if (!is_length)
        return declared;
    return strcmp(declared, "rad") == 0 ? "m" : strcmp(declared, "rad/s") == 0 ? "m/s" : "m/s²";
}
