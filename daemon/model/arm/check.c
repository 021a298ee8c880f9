#include "model/arm/check.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "model/arm/arm.h"
#include "model/arm/world.h"
#include "schema/walk.h"

#define SHORTEST_DIRECTION 1e-9

struct checker {
    const struct arm_params *params;
    struct arm_verdict *verdict;
    bool for_machine;
    char prefix[FULL_PATH_SIZE];
};

static void PRINTF_LIKE(4, 5)
    remark(struct checker *checker, bool refuses, const char *key, const char *format, ...)
{
    struct arm_verdict *verdict = checker->verdict;
    if (!refuses && verdict->warning_count == MAX_ARM_WARNINGS)
        return;
    struct arm_remark *note =
        refuses ? &verdict->refusal : &verdict->warnings[verdict->warning_count++];
    snprintf(note->key, sizeof note->key, "%.45s%s%.45s", checker->prefix,
             *checker->prefix && *key ? "/" : "", key);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note->cause, sizeof note->cause, format, arguments);
    va_end(arguments);
}

#define REFUSE(checker, ...) (remark(checker, true, __VA_ARGS__), false)
#define WARN(checker, ...) remark(checker, false, __VA_ARGS__)
/* A refusal for a machine, and otherwise a warning. */
#define INSIST(checker, ...)                                                                       \
    (remark(checker, (checker)->for_machine, __VA_ARGS__), !(checker)->for_machine)

#define WITHIN(checker, ...) snprintf((checker)->prefix, sizeof(checker)->prefix, __VA_ARGS__)

static void at_top(struct checker *checker)
{
    checker->prefix[0] = '\0';
}

static bool has_count(struct checker *checker, const char *key, const struct numbers *numbers,
                      int count)
{
    return numbers->count == 0 || numbers->count == count ||
           REFUSE(checker, key, "it has %d value%s, and needs %d", numbers->count,
                  numbers->count == 1 ? "" : "s", count);
}

static bool is_direction(struct checker *checker, const char *key, const struct numbers *numbers)
{
    return has_count(checker, key, numbers, 3) &&
           (!numbers->count || vec3_length(numbers_vec3(numbers, 0)) >= SHORTEST_DIRECTION ||
            REFUSE(checker, key, "it has no length, and so no direction"));
}

static bool check_placement(struct checker *checker, const struct placement_params *placement)
{
    return has_count(checker, "xyz", &placement->xyz, 3) &&
           has_count(checker, "rpy", &placement->rpy, 3);
}

/* A tool or a sensor, whose numbers are typed from a drawing. */
static bool check_mounting(struct checker *checker, const char *key,
                           const struct placement_params *placement)
{
    WITHIN(checker, "%s", key);
    if (!check_placement(checker, placement))
        return false;
    double distance = vec3_length(numbers_vec3(&placement->xyz, 0));
    if (distance > 5)
        WARN(checker, "xyz", "it is %g m from the flange; lengths are in metres", distance);
    for (int i = 0; i < placement->rpy.count; i++) {
        if (fabs(placement->rpy.at[i]) > 7) {
            WARN(checker, "rpy", "%g is more than a turn; angles are in radians, as in pi/2",
                 placement->rpy.at[i]);
            break;
        }
    }
    return true;
}

static bool check_chain(struct checker *checker)
{
    const struct arm_params *params = checker->params;
    const struct chain_entry *entries = params->chain.items;
    for (int i = 0; i < params->chain.count; i++) {
        const struct chain_entry *entry = &entries[i];
        bool moves = entry->type != JOINT_FIXED;
        WITHIN(checker, "chain/%d", i + 1);
        if (!check_placement(checker, &entry->origin) ||
            (moves && !is_direction(checker, "axis", &entry->axis)))
            return false;
        if (moves && entry->reversed)
            return REFUSE(checker, "reversed", "only a fixed joint can be reversed");
    }
    at_top(checker);
    int count = arm_joint_count(params);
    if (params->chain.count && (count < 1 || count > MAX_JOINTS))
        return REFUSE(checker, "chain", "it has %d moving joints; an arm has 1 to %d", count,
                      MAX_JOINTS);
    if (!params->chain.count && (params->base[0] || params->flange[0]))
        return REFUSE(checker, params->base[0] ? "base" : "flange",
                      "it names a link, but there is no urdf");
    return true;
}

static bool check_sensing(struct checker *checker)
{
    const struct arm_params *params = checker->params;
    const struct arm_sensor_params *sensor = &params->sensor;
    if (!check_mounting(checker, "tool", &params->tool) ||
        !check_mounting(checker, "sensor", &sensor->placement) ||
        !has_count(checker, "bias", &sensor->bias, 6) ||
        (sensor->scale.count > 1 && !has_count(checker, "scale", &sensor->scale, 6)))
        return false;
    for (int i = 0; i < sensor->scale.count; i++)
        if (fabs(sensor->scale.at[i]) < 1e-12)
            return REFUSE(checker, "scale", "a scale of 0 would leave the arm numb");
    if (sensor->form != WRENCH_RAW && (vec3_length(numbers_vec3(&sensor->placement.xyz, 0)) > 0 ||
                                       vec3_length(numbers_vec3(&sensor->placement.rpy, 0)) > 0))
        return REFUSE(checker, "wrench",
                      "a wrench in base axes has no sensor frame; leave out xyz and rpy");
    at_top(checker);
    if (sensor->form != WRENCH_RAW && params->payload.mass > 0)
        return REFUSE(checker, "payload/mass",
                      "sensor/wrench says that the robot takes the payload out, and twice would "
                      "lift the arm; state the payload to the robot alone");
    return has_count(checker, "payload/center", &params->payload.center, 3) &&
           has_count(checker, "payload/loadCenter", &params->payload.load_center, 3) &&
           has_count(checker, "gravity", &params->gravity, 3);
}

static bool check_free(struct checker *checker)
{
    const struct texts *names = &checker->params->free;
    if (names->count == 0)
        return REFUSE(checker, "free", "it is empty; an arm needs a direction to yield in");
    for (int i = 0; i < names->count; i++) {
        bool known = strcmp(names->at[i], "all") == 0;
        for (int direction = 0; direction < 6; direction++)
            known |= strcmp(names->at[i], direction_names[direction]) == 0;
        if (!known)
            return REFUSE(checker, "free",
                          "'%s' is not a direction; write a list such as [x, y, z, rx, ry, rz]",
                          names->at[i]);
    }
    return true;
}

static bool check_table(struct checker *checker, enum arm_table which,
                        const struct arm_table_params *table, bool needed)
{
    struct lookup lookup;
    if (!has_count(checker, "perDirection", &table->per_direction, 3))
        return false;
    if (table->per_direction.count && !table->table.y.count)
        return REFUSE(checker, "perDirection",
                      "it scales y, which is missing; for a value in each direction, write the "
                      "whole table as a list, such as [120, 120, 400]");
    lookup_prepare(&lookup, &table->table);
    if (lookup.count == 0 && needed && which != ARM_STIFFNESS)
        return REFUSE(checker, "", "this table is missing, or has no points; it needs a value");
    for (int i = 0; i < lookup.count; i++)
        if (which == ARM_MASS ? lookup.points[i].y <= 0 : lookup.points[i].y < 0)
            return REFUSE(checker, "y", "point %d is %g; %s", i + 1, lookup.points[i].y,
                          which == ARM_MASS ? "a mass must be above 0"
                                            : "it must not be negative, as that would add energy");
    for (int i = 0; i < table->per_direction.count; i++)
        if (which == ARM_MASS && table->per_direction.at[i] == 0)
            return REFUSE(checker, "perDirection",
                          "a mass must be above 0; to lock a direction, leave it out of free");
    return true;
}

static bool check_feel(struct checker *checker, enum screw_part part)
{
    static const char *const tables[] = {"massLookup", "dampingLookup", "stiffnessLookup"};
    const char *name = part == LINEAR ? "translation" : "rotation";
    const struct feel_params *feel = &checker->params->feel[part];
    bool moves = (arm_locked_directions(checker->params) >> 3 * part & 7) != 7;
    for (int table = 0; table < ARM_TABLE_COUNT; table++) {
        WITHIN(checker, "%s/%s", name, tables[table]);
        if (!check_table(checker, table, &feel->tables[table], moves || part == LINEAR))
            return false;
    }
    WITHIN(checker, "%s", name);
    return !moves || !isnan(feel->max_velocity) ||
           INSIST(checker, "maxVelocity",
                  "the speed limit is missing, which the daemon insists on (.inf means no limit)");
}

static bool check_joint_lists(struct checker *checker)
{
    const struct joint_limit_params *limits = &checker->params->joints;
    int joints = arm_joint_count(checker->params);
    WITHIN(checker, "joints");
    for (const struct param *row = param_find(arm_rows, "joints")->members; row->key; row++) {
        int count = ((const struct numbers *)param_field(row, limits))->count;
        if (count && !joints)
            return REFUSE(checker, row->key, "an arm with no urdf has no joints");
        if (count > 1 && count != joints)
            return REFUSE(checker, row->key,
                          "it has %d values; give one, or one for each of the %d joints", count,
                          joints);
    }
    return true;
}

static bool check_workspace(struct checker *checker)
{
    const struct workspace_params *workspace = &checker->params->workspace;
    WITHIN(checker, "workspace");
    if (!has_count(checker, "min", &workspace->min, 3) ||
        !has_count(checker, "max", &workspace->max, 3))
        return false;
    for (int i = 0; i < 3; i++) {
        double low = numbers_at(&workspace->min, i, -INFINITY);
        double high = numbers_at(&workspace->max, i, INFINITY);
        if (!(low < high))
            return REFUSE(checker, workspace->max.count ? "max" : "min",
                          "%s goes from %g to %g; the max must be above the min",
                          direction_names[i], low, high);
    }
    const struct half_space_params *spaces = workspace->half_spaces.items;
    for (int i = 0; i < workspace->half_spaces.count; i++) {
        WITHIN(checker, "workspace/halfSpaces/%d", i + 1);
        if (!spaces[i].normal.count)
            return REFUSE(checker, "normal", "it is empty, and needs 3 values");
        if (!has_count(checker, "point", &spaces[i].point, 3) ||
            !is_direction(checker, "normal", &spaces[i].normal))
            return false;
    }
    return true;
}

static bool check_world(struct checker *checker, double dt)
{
    const struct arm_world_params *world = &checker->params->world;
    WITHIN(checker, "world");
    if (llround(world->delay / dt) > ARM_WORLD_MAX_DELAY_TICKS)
        return REFUSE(checker, "delay", "it is %lld ticks; the limit is %d",
                      llround(world->delay / dt), ARM_WORLD_MAX_DELAY_TICKS);
    return has_count(checker, "bias", &world->bias, 6) &&
           has_count(checker, "plane/point", &world->plane.face.point, 3) &&
           is_direction(checker, "plane/normal", &world->plane.face.normal);
}

static bool check_joints(struct checker *checker, const struct arm_model *model)
{
    const struct arm_params *params = checker->params;
    int unlimited = -1, abrupt = -1;
    for (int i = 0; i < model->chain.count; i++) {
        const struct chain_entry *entry = arm_joint_entry(params, i);
        if (!(model->min_position[i] < model->max_position[i]))
            return REFUSE(checker, "joints",
                          "joint %d (%s) has no travel: its limits leave %g to %g", i + 1,
                          entry->name, model->min_position[i], model->max_position[i]);
        bool has_ends = (!isnan(entry->lower) || params->joints.min_position.count) &&
                        (!isnan(entry->upper) || params->joints.max_position.count);
        if (entry->type != JOINT_CONTINUOUS && !has_ends &&
            !INSIST(checker, "joints",
                    "joint %d (%s) is not continuous, but the URDF gives it no travel; the daemon "
                    "insists on minPosition and maxPosition (-.inf and .inf mean no limit)",
                    i + 1, entry->name))
            return false;
        if (unlimited < 0 && isnan(entry->velocity) && !params->joints.max_velocity.count)
            unlimited = i;
        if (abrupt < 0 && isnan(entry->acceleration) && !params->joints.max_acceleration.count)
            abrupt = i;
    }
    if (abrupt >= 0)
        WARN(checker, "joints/maxAcceleration",
             "joint %d (%s) has no acceleration limit, so near a singularity it may be asked for "
             "more than it can do (.inf means no limit)",
             abrupt + 1, arm_joint_entry(params, abrupt)->name);
    if (model->chain.count && model->best_dexterity < 1.5 * params->stand_off)
        WARN(checker, "singularityStandOff", "this arm's dexterity reaches only about %.2g, so %s",
             model->best_dexterity,
             model->gains.stand_off > 0
                 ? "it will be held back nearly everywhere; try a fifth of that"
                 : "it is always singular, and there is no stand-off");
    return unlimited < 0 ||
           INSIST(checker, "joints/maxVelocity",
                  "joint %d (%s) has no speed limit here or in the URDF, which the daemon insists "
                  "on (.inf means no limit)",
                  unlimited + 1, arm_joint_entry(params, unlimited)->name);
}

static bool check_start(struct checker *checker, const struct arm_model *model)
{
    const struct numbers *start = &checker->params->start_position;
    struct arm_state state = {0};
    if (!start->count)
        return true;
    if (!has_count(checker, "startPosition", start, arm_position_count(model)))
        return false;
    if (!arm_place(model, &state, start->at))
        return REFUSE(checker, "startPosition", "its quaternion, the last four values, is all 0");
    bool outside = false;
    for (int i = 0; i < model->chain.count; i++)
        outside |= start->at[i] < model->min_position[i] || start->at[i] > model->max_position[i];
    for (int k = 0; k < model->wall_count; k++)
        outside |=
            vec3_dot(model->walls[k].outward, state.motion.pose.position) > model->walls[k].offset;
    if (outside)
        WARN(checker, "startPosition",
             "it is outside a joint's limits or the workspace, so the arm can only move inward");
    return true;
}

static void check_force_control(struct checker *checker, const struct arm_model *model, int part)
{
    const struct force_control_model *control = &model->force_control[part];
    const char *unit = part == LINEAR ? "N" : "N m";
    double stiffness = checker->params->force_control[part].contact_stiffness;
    double speed = lesser(control->approach_speed, model->ceilings.speed[part]);
    double braking =
        speed / (2 * model->agility.acceleration[part]) + sqrt(speed / model->agility.jerk[part]);
    double peak = control->contact_force + stiffness * speed * (control->lag + braking);
    WITHIN(checker, part == LINEAR ? "forceControl" : "torqueControl");
    if ((model->locks.locked >> 3 * part & 7) == 7)
        WARN(checker, "",
             "all of its directions are locked, and a target acts only in one that is "
             "listed in free");
    if (control->approach_speed > model->ceilings.speed[part])
        WARN(checker, "approachSpeed", "it is above maxVelocity, which holds it to %g", speed);
    if (control->contact_force < model->dead_zones[part].width)
        WARN(checker, "contactForce",
             "it is within the dead zone of %g %s, so noise or bias may pass for a touch",
             model->dead_zones[part].width, unit);
    if (braking > control->lag)
        WARN(checker, "approachSpeed",
             "maxAcceleration and maxJerk brake it late, so a touch peaks at about %.3g %s and may "
             "bounce; approach more slowly, or raise those limits",
             peak, unit);
    else if (peak > 10 * control->contact_force)
        WARN(checker, "approachSpeed",
             "a touch peaks at about %.3g %s, however low the target is; for a lower target, "
             "approach more slowly",
             peak, unit);
}

static void check_stabilizer(struct checker *checker, const struct arm_model *model, int part)
{
    double least, most;
    struct vec3 scales = model->per_direction[ARM_DAMPING].part[part];
    lookup_range(&model->tables[part][ARM_DAMPING], &least, &most);
    WITHIN(checker, part == LINEAR ? "translation" : "rotation");
    if (least * lesser(scales.x, lesser(scales.y, scales.z)) == 0)
        WARN(checker, "dampingLookup",
             "the stabilizer multiplies the damping, so it can do nothing where that is 0");
    if (model->agility.jerk[part] < INFINITY)
        WARN(checker, "maxJerk",
             "a jerk limit delays the answer to a force by more than the stabilizer allows for, so "
             "a stiff contact may still bounce");
}

static void check_contact(struct checker *checker, const struct arm_model *model)
{
    const struct arm_params *params = checker->params;
    for (int part = 0; part < SCREW_PARTS; part++) {
        if (model->presses[part])
            check_force_control(checker, model, part);
        if (params->stabilizer.enable && (model->locks.locked >> 3 * part & 7) != 7)
            check_stabilizer(checker, model, part);
    }
    at_top(checker);
    if (model->agility.jerk[LINEAR] < INFINITY && !params->stabilizer.enable &&
        params->world.present && params->world.plane.stiffness > 0 && !model->presses[LINEAR])
        WARN(checker, "translation/maxJerk",
             "a jerk limit can make a contact bounce that would settle without it");
}

bool arm_check(const struct arm_params *params, double dt, bool for_machine,
               struct arm_verdict *verdict)
{
    struct checker checker = {params, verdict, for_machine, ""};
    *verdict = (struct arm_verdict){0};
    if (!check_chain(&checker) || !check_sensing(&checker) || !check_free(&checker) ||
        !check_feel(&checker, LINEAR) || !check_feel(&checker, ANGULAR) ||
        !check_joint_lists(&checker) || !check_workspace(&checker) ||
        (params->world.present && !check_world(&checker, dt)))
        return false;

    struct arm_model *model = allocate(1, sizeof *model);
    arm_prepare(model, params, dt);
    at_top(&checker);
    bool ok = check_joints(&checker, model) && check_start(&checker, model);
    if (ok)
        check_contact(&checker, model);
    free(model);
    return ok;
}

void arm_describe_holds(const struct arm_params *params, const struct arm_outputs *outputs,
                        struct buffer *out)
{
    size_t start = out->size;
    FOR_EACH_BIT (joint, (uint64_t)outputs->held_by_joints & low_bits(arm_joint_count(params)))
        buffer_printf(out, "%sjoint %d (%s)", out->size > start ? ", " : "", (int)joint + 1,
                      arm_joint_entry(params, (int)joint)->name);
    FOR_EACH_BIT (wall, (uint64_t)outputs->held_by_walls) {
        buffer_printf(out, "%sworkspace/", out->size > start ? ", " : "");
        if (wall < BOX_WALLS)
            buffer_printf(out, "%s %s", wall < 3 ? "min" : "max", direction_names[wall % 3]);
        else
            buffer_printf(out, "halfSpaces/%d", (int)wall - BOX_WALLS + 1);
    }
    if (outputs->held_by_singularity)
        buffer_printf(out, "%sa singularity", out->size > start ? ", " : "");
}
