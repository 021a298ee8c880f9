#include "model/arm/model.h"

#include "base/hash.h"
#include "base/macros.h"
#include "model/lowpass.h"
#include "model/spatial/dexterity.h"

/* As an axis smooths its mass and damping by default, in rad/s. */
#define FACTOR_OMEGA 50
#define TRIAL_POSES 64
/* A chain that gets no further from a singularity than this is singular by its build. */
#define ALWAYS_SINGULAR 1e-4

int64_t arm_locked_directions(const struct arm_params *params)
{
    int64_t locked = 0x3f;
    for (int i = 0; i < params->free.count; i++)
        for (int direction = 0; direction < 6; direction++)
            if (strcmp(params->free.at[i], direction_names[direction]) == 0 ||
                strcmp(params->free.at[i], "all") == 0)
                locked &= ~(1 << direction);
    return locked;
}

static double or_else(double value, double unset)
{
    return isnan(value) ? unset : value;
}

static void add_joint(struct arm_model *model, const struct chain_entry *entry,
                      const struct joint_limit_params *limits)
{
    int i = model->chain.count;
    struct vec3 axis = entry->axis.count ? numbers_vec3(&entry->axis, 0) : (struct vec3){1, 0, 0};
    chain_add_joint(&model->chain, axis, entry->type == JOINT_PRISMATIC);
    model->endless_joints |= (unsigned)(entry->type == JOINT_CONTINUOUS) << i;
    model->min_position[i] =
        greater(or_else(entry->lower, -INFINITY), numbers_at(&limits->min_position, i, -INFINITY));
    model->max_position[i] =
        lesser(or_else(entry->upper, INFINITY), numbers_at(&limits->max_position, i, INFINITY));
    model->ceilings.joint_speed[i] =
        lesser(or_else(entry->velocity, INFINITY), numbers_at(&limits->max_velocity, i, INFINITY));
    model->agility.joint_acceleration[i] = lesser(
        or_else(entry->acceleration, INFINITY), numbers_at(&limits->max_acceleration, i, INFINITY));
}

static void prepare_chain(struct arm_model *model, const struct arm_params *params)
{
    model->chain = EMPTY_CHAIN;
    for (int i = 0; i < MAX_JOINTS; i++) {
        model->min_position[i] = -INFINITY;
        model->max_position[i] = INFINITY;
        model->ceilings.joint_speed[i] = model->agility.joint_acceleration[i] = INFINITY;
    }
    const struct chain_entry *entries = params->chain.items;
    for (int i = 0; i < params->chain.count; i++) {
        struct transform origin = placement_transform(&entries[i].origin);
        if (entries[i].reversed)
            origin = transform_inverse(&origin);
        chain_add_fixed(&model->chain, &origin);
        if (entries[i].type != JOINT_FIXED)
            add_joint(model, &entries[i], &params->joints);
    }
}

static double best_dexterity(const struct arm_model *model, double lever)
{
    double best = 0;
    for (int trial = 0; trial < TRIAL_POSES; trial++) {
        double positions[MAX_JOINTS];
        for (int i = 0; i < model->chain.count; i++) {
            double share = (double)(hash_scramble(trial * MAX_JOINTS + i) >> 11) * 0x1p-53;
            positions[i] = (share - 0.5) * (model->chain.joints[i].slides ? 1 : 2 * M_PI);
        }
        struct kinematics kinematics;
        struct dexterity dexterity;
        chain_kinematics(&model->chain, positions, &model->tool, &kinematics);
        dexterity_measure(&dexterity, kinematics.jacobian, model->chain.count, lever);
        best = greater(best, dexterity.value);
    }
    return best;
}

/*
 * Up to three joints are led by the tool point, if they can be: a stretched SCARA still turns its
 * tool, but a pull has no lever on it.
 */
static void prepare_stand_off(struct arm_model *model, double stand_off)
{
    if (model->chain.count == 0)
        return;
    bool led_by_point = model->chain.count <= 3 && best_dexterity(model, 0) > ALWAYS_SINGULAR;
    model->dexterity_lever = led_by_point ? 0 : TURN_LEVER;
    model->best_dexterity = best_dexterity(model, model->dexterity_lever);
    model->gains.stand_off = model->best_dexterity > ALWAYS_SINGULAR ? stand_off : 0;
}

static void add_wall(struct arm_model *model, int number, struct vec3 outward, double offset)
{
    if (isfinite(offset))
        model->walls[model->wall_count++] = (struct arm_wall){outward, offset, number};
}

static void prepare_walls(struct arm_model *model, const struct workspace_params *workspace)
{
    for (int i = 0; i < 3; i++) {
        struct vec3 axis = {i == 0, i == 1, i == 2};
        add_wall(model, i, vec3_scale(-1, axis), -numbers_at(&workspace->min, i, -INFINITY));
        add_wall(model, 3 + i, axis, numbers_at(&workspace->max, i, INFINITY));
    }
    const struct half_space_params *spaces = workspace->half_spaces.items;
    for (int i = 0; i < workspace->half_spaces.count; i++) {
        struct vec3 outward = vec3_scale(-1, vec3_unit(numbers_vec3(&spaces[i].normal, 0)));
        add_wall(model, BOX_WALLS + i, outward,
                 vec3_dot(outward, numbers_vec3(&spaces[i].point, 0)));
    }
}

static void prepare_sensing(struct arm_model *model, const struct arm_params *params)
{
    struct arm_gains *gains = &model->gains;
    struct transform tool = placement_transform(&params->tool);
    gains->tool = (struct pose){tool.origin, quaternion_from_rotation(&tool.rotation)};
    model->tool = tool;
    gains->sensor = placement_transform(&params->sensor.placement);
    gains->scale = numbers_screw(&params->sensor.scale, 1);
    gains->bias = numbers_screw(&params->sensor.bias, 0);
    gains->payload_mass = params->payload.mass;
    struct vec3 center = rotate(&gains->sensor.rotation, numbers_vec3(&params->payload.center, 0));
    gains->payload_moment =
        vec3_scale(params->payload.mass, vec3_add(gains->sensor.origin, center));
    gains->gravity = arm_gravity(params);
    center = rotate(&gains->sensor.rotation, numbers_vec3(&params->payload.load_center, 0));
    if (params->payload.load_center.count)
        gains->load_lever = vec3_sub(vec3_add(gains->sensor.origin, center), tool.origin);

    double omega = params->sensor.lowpass_omega;
    model->wrench_form = params->sensor.form;
    model->tare_ticks = (int64_t)greater(round(params->sensor.tare_time / model->dt), 1);
    model->lowpass_share = lowpass_share(&(struct lowpass_params){omega > 0, omega}, model->dt);
}

static double steepest_rise(const struct lookup *damping)
{
    double rise = 0;
    for (int i = 1; i < damping->count && !damping->driven; i++)
        rise = greater(rise, damping->points[i - 1].slope * damping->points[i].x);
    return rise;
}

static void prepare_feel(struct arm_model *model, enum screw_part part,
                         const struct feel_params *feel)
{
    struct lookup *tables = model->tables[part];
    for (int table = 0; table < ARM_TABLE_COUNT; table++) {
        lookup_prepare(&tables[table], &feel->tables[table].table);
        model->per_direction[table].part[part] =
            numbers_vec3(&feel->tables[table].per_direction, 1);
    }
    /* A rotation that is locked and left out still needs a weight beside the translation's. */
    if (tables[ARM_MASS].count == 0)
        tables[ARM_MASS].points[0].y =
            model->tables[LINEAR][ARM_MASS].points[0].y * TURN_LEVER * TURN_LEVER;
    model->damping_rise[part] = steepest_rise(&tables[ARM_DAMPING]);
    model->dead_zones[part] = (struct arm_dead_zone){feel->dead_zone, feel->dead_zone_subtracts};
    model->ceilings.speed[part] = or_else(feel->max_velocity, INFINITY);
    model->ceilings.spring[part] = feel->spring_limit;
    model->agility.acceleration[part] = feel->max_acceleration;
    model->agility.jerk[part] = feel->max_jerk;
}

static void prepare_contact(struct arm_model *model, const struct arm_params *params)
{
    double omega = params->sensor.lowpass_omega, filter_lag = omega > 0 ? 1 / omega : 0;
    for (int part = 0; part < SCREW_PARTS; part++) {
        model->presses[part] = params->force_control[part].present;
        if (model->presses[part])
            force_control_prepare(&model->force_control[part], &params->force_control[part],
                                  filter_lag, model->dt);
    }
    stabilizer_prepare(&model->stabilizer, &params->stabilizer, filter_lag, model->dt);
}

void arm_prepare(struct arm_model *model, const struct arm_params *params, double dt)
{
    memset(model, 0, sizeof *model);
    model->dt = dt;
    model->factor_share = decayed_share(FACTOR_OMEGA * dt);
    model->locks = (struct arm_locks){arm_locked_directions(params), params->in_tool_frame};
    prepare_chain(model, params);
    prepare_sensing(model, params);
    prepare_stand_off(model, params->stand_off);
    prepare_walls(model, &params->workspace);
    prepare_contact(model, params);
    for (int part = 0; part < SCREW_PARTS; part++)
        prepare_feel(model, part, &params->feel[part]);
}
