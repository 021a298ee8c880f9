#include "kdl/twin.h"

static struct kdl_placement placement_of(const struct placement_params *params)
{
    struct kdl_placement placement;
    memcpy(placement.xyz, params->xyz.at, sizeof placement.xyz);
    memcpy(placement.rpy, params->rpy.at, sizeof placement.rpy);
    return placement;
}

struct kdl_arm *twin_of(const struct arm_params *params)
{
    struct kdl_arm *arm = kdl_create();
    const struct chain_entry *entries = params->chain.items;
    for (int i = 0; i < params->chain.count; i++) {
        struct kdl_placement origin = placement_of(&entries[i].origin);
        enum kdl_joint type = entries[i].reversed                  ? KDL_FIXED_REVERSED
                              : entries[i].type == JOINT_FIXED     ? KDL_FIXED
                              : entries[i].type == JOINT_PRISMATIC ? KDL_SLIDES
                                                                   : KDL_TURNS;
        kdl_add(arm, type, &origin, entries[i].axis.at);
    }
    struct kdl_placement tool = placement_of(&params->tool);
    struct kdl_placement sensor = placement_of(&params->sensor.placement);
    kdl_finish(arm, &tool, &sensor);
    return arm;
}
