#include "engine/arm/config.h"

#include <stdlib.h>

#include "base/hash.h"
#include "schema/digest.h"

#define MOST_MODEL_ROWS 48

#define OWNER struct arm_config
static const struct param supervision_rows[] = {
    {ROW("guardedStart", BOOL, OWNER, unit.supervision.guarded_start), .fallback = "true",
     .help = "As for an axis, but it cannot be turned off"},
    UNIT_LIMIT_ROWS("rad"),
    {ROW("maxTorque", NUMBER, OWNER, max_torque), .unit = "N m", .fallback = "0", NOT_NEGATIVE,
     .flags = UNBOUNDED, .help = "A larger torque about the tool point is fault 4; 0 is off"},
    {ROW("maxFollowingAngle", NUMBER, OWNER, max_following_angle), .unit = "rad", .fallback = "0",
     NOT_NEGATIVE, .flags = UNBOUNDED,
     .help = "With no URDF, where maxFollowingError is in m: a tool turned further from its "
             "setpoint is fault 5; 0 is off"},
    UNIT_GROUP_ROW,
    OSCILLATION_ROWS(OWNER),
    {ROW("oscillationRotationSpeed", NUMBER, OWNER, oscillation_rotation_speed), .unit = "rad/s",
     .fallback = "0.02", NOT_NEGATIVE, .flags = ABOVE_MIN,
     .help = "A swing about an axis counts once it is this fast"},
    {0},
};

#define BUNDLE_ROW(name, member)                                                                   \
    .key = (name), .type = PARAM_TEXT, .flags = IDENTIFIER, .size = NAME_SIZE,                     \
    .offset = offsetof(OWNER, member) - offsetof(OWNER, connect)
#define BUNDLE_COUNT 2

static struct param connect_rows[BUNDLE_COUNT + ARM_INPUT_COUNT + 1] = {
    {BUNDLE_ROW("measuredWrench", wrench_source),
     .help = "A device whose values fx to tz give all six, or modbus or shm"},
    {BUNDLE_ROW("joints", joints_source),
     .help = "A device whose values joint1, joint2 and so on give every referencePosition, or "
             "modbus or shm. A robot is also sent the setpoints"},
};

static const struct param own_rows[] = {
    UNIT_HEAD_ROWS(supervision_rows),
    UNIT_TIMING_ROWS,
    UNIT_CONNECT_ROW(OWNER, connect_rows),
};

/* Those, and then the model's. */
struct param arm_unit_rows[COUNT_OF(own_rows) + MOST_MODEL_ROWS + 1];

__attribute__((constructor(SIGNAL_TABLE_PRIORITY + 1))) static void fill_rows(void)
{
    connect_rows_fill(connect_rows + BUNDLE_COUNT, &arm_signal_table);
    struct param *rows = mempcpy(arm_unit_rows, own_rows, sizeof own_rows);
    for (int i = 0; arm_rows[i].key; i++) {
        if (i == MOST_MODEL_ROWS)
            abort();
        rows[i] = arm_rows[i];
        rows[i].offset += offsetof(OWNER, params);
    }
}

static uint32_t tare_origin(const struct arm_model *model)
{
    const struct arm_gains *gains = &model->gains;
    size_t size = offsetof(struct arm_gains, stand_off) - offsetof(struct arm_gains, sensor);
    return (uint32_t)hash_bytes(HASH_START + model->wrench_form, &gains->sensor, size);
}

void arm_config_prepare(struct arm_config *arm, double period, double default_retune_time)
{
    struct arm_plan *plan = &arm->plan;
    int joints = arm_joint_count(&arm->params);
    unit_prepare(&arm->unit, joints ? low_bits(joints) << FIRST_JOINT_BLOCK : BIT(BLOCK_POSE),
                 period, default_retune_time);
    arm->unit.plan.has_start_position = arm->params.start_position.count > 0;
    arm->unit.plan.unused_homes = arm->params.world.present ? 0 : BIT(ARM_HOME_WORLD);
    arm_prepare(&plan->model, &arm->params, period);
    if (arm->params.world.present)
        arm_world_prepare(&plan->world, &arm->params.world, period);
    plan->hash = param_hash(&(struct param){.members = arm_rows}, &arm->params);
    plan->tare_origin = tare_origin(&plan->model);
}
