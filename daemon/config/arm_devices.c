#include "config/arm_devices.h"

#include <stdio.h>
#include <string.h>

#include "config/device_kinds.h"
#include "config/loader.h"
#include "config/paths.h"
#include "engine/arm/config.h"

#define WRENCH_SLOT ARM_SLOT(in.measured_wrench)

/* A device names a value by the input's path: measuredWrench/fx, joint1/referencePosition. */
void arm_bundle(const struct unit_config *unit, int slot, struct connection *connection)
{
    const struct arm_config *arm = (const struct arm_config *)unit;
    const char *path = unit_table(unit)->at[slot].path;
    bool is_wrench = slot >= WRENCH_SLOT && slot < WRENCH_SLOT + WRENCH_VALUES;
    bool is_joint = slot >= ARM_SLOT(in.joints) && unit_has_signal(unit, slot);
    const char *source = is_wrench ? arm->wrench_source : is_joint ? arm->joints_source : "";
    if (!*source)
        return;
    const char *value = is_wrench ? strchr(path, '/') + 1 : path;
    connection->key = is_wrench ? "measuredWrench" : "joints";
    if (strcmp(source, "modbus") == 0 || strcmp(source, "shm") == 0)
        snprintf(connection->from, sizeof connection->from, "%s", source);
    else
        snprintf(connection->from, sizeof connection->from, "%s/%.*s", source,
                 (int)strcspn(value, "/"), value);
}

/* A wrench that is taken in the wrong axes pushes the arm somewhere else than the hand does. */
static bool check_wrench_form(struct loader *loader, const struct arm_config *arm)
{
    bool is_raw = arm->plan.model.wrench_form == WRENCH_RAW;
    FOR_EACH_BIT (slot, arm->unit.plan.forces) {
        int index = arm->unit.plan.routes[slot].source - FIRST_DEVICE_SOURCE;
        const struct device_config *device =
            index < 0 ? NULL : config_device(loader->config, index);
        if (!device || !device_streams(device) || is_raw != device_kind_of(device)->is_robot)
            continue;
        return REFUSE(loader, arm->unit.name, "sensor/wrench", "device %s gives %s", device->name,
                      is_raw ? "its wrench in base axes, with the payload taken out; write "
                               "baseAtFlange, or baseAtTool for a CB3"
                             : "the load in the sensor's own frame, which is raw");
    }
    return true;
}

static bool send_joints(struct loader *loader, const struct arm_config *arm,
                        struct device_config *robot)
{
    if (robot->writes.count)
        return REFUSE(loader, arm->unit.name, "connect/joints",
                      "device %s is sent another arm's setpoints already", robot->name);
    for (int i = 0; i < ROBOT_JOINTS; i++) {
        struct register_config *entry = &robot->joint_setpoints[i];
        *entry = (struct register_config){.scale = 1, .plan.type = TYPE_FLOAT64};
        snprintf(entry->signal, sizeof entry->signal, "%s/joint%d/outputPVA/position",
                 arm->unit.name, i + 1);
        if (!config_find_signal(loader->config, entry->signal, &entry->plan.signal, loader->error))
            return REFUSE(loader, arm->unit.name, "connect/joints",
                          "device %s has six joints, and this arm has %d", robot->name, i);
    }
    robot->writes = (struct list){robot->joint_setpoints, ROBOT_JOINTS};
    return true;
}

bool link_arm_devices(struct loader *loader, struct unit_config *unit)
{
    const struct arm_config *arm = (const struct arm_config *)unit;
    if (arm->joints_source[0] && arm_joint_count(&arm->params) == 0)
        return REFUSE(loader, unit->name, "connect/joints", "an arm with no urdf has no joints");
    if (!check_wrench_form(loader, arm))
        return false;
    int index = config_find_device(loader->config, arm->joints_source, strlen(arm->joints_source));
    if (index < 0)
        return true;
    struct device_config *device = (struct device_config *)loader->config->devices.items + index;
    return !device_kind_of(device)->is_robot || device->read_only || device->write_list.count ||
           send_joints(loader, arm, device);
}
