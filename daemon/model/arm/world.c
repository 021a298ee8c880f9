#include "model/arm/world.h"

#include "base/hash.h"
#include "model/arm/glide.h"
#include "model/arm/sensing.h"

void arm_world_prepare(struct arm_world_model *world, const struct arm_world_params *params,
                       double dt)
{
    const struct half_space_params *face = &params->plane.face;
    *world = (struct arm_world_model){
        .repeat_ticks = llround(params->repeat / dt),
        .delay_ticks = llround(params->delay / dt),
        .seed = hash_scramble((uint64_t)params->seed),
        .noise = {params->noise, params->torque_noise},
        .bias = numbers_screw(&params->bias, 0),
        .plane_point = numbers_vec3(&face->point, 0),
        .plane_normal =
            face->normal.count ? vec3_unit(numbers_vec3(&face->normal, 0)) : (struct vec3){0, 0, 1},
        .stiffness = params->plane.stiffness,
        .damping = params->plane.damping,
    };
    memcpy(world->grip_stiffness, params->grip.stiffness, sizeof world->grip_stiffness);
    memcpy(world->grip_damping, params->grip.damping, sizeof world->grip_damping);
    for (int i = 0; i < SCRIPT_COUNT; i++)
        lookup_prepare(&world->script[i], arm_script_table(params, i));
    if (world->script[SCRIPT_GRIP_FIRMNESS].count == 0)
        world->script[SCRIPT_GRIP_FIRMNESS].points[0].y = 1;
}

/* The script's values in this tick, and how fast they change. */
struct cue {
    double at[SCRIPT_COUNT], rate[SCRIPT_COUNT];
};

static void read_script(const struct arm_world_model *world, struct arm_world_state *state,
                        double dt, const double *inputs, struct cue *cue)
{
    int64_t tick = world->repeat_ticks ? state->ticks % world->repeat_ticks : state->ticks;
    for (int i = 0; i < SCRIPT_COUNT; i++) {
        const struct lookup *table = &world->script[i];
        cue->at[i] = lookup_at(table, table->driven ? inputs[i] : (double)tick * dt);
        cue->rate[i] = tick ? (cue->at[i] - state->last_script[i]) / dt : 0;
        state->last_script[i] = cue->at[i];
    }
}

static struct screw screw_at(const double *values)
{
    struct screw screw;
    memcpy(screw.at, values, sizeof screw.at);
    return screw;
}

static struct screw grip_load(const struct arm_world_model *world, struct arm_world_state *state,
                              const struct arm_motion *motion, const struct cue *cue)
{
    struct screw goal = screw_at(cue->at + SCRIPT_GRIP_GOAL);
    struct quaternion turn = quaternion_from_vector(goal.angular);
    struct pose *origin = &state->grip_origin;
    double firmness = greater(cue->at[SCRIPT_GRIP_FIRMNESS], 0);
    if (!state->grips)
        *origin =
            (struct pose){vec3_sub(motion->pose.position, goal.linear),
                          quaternion_times(quaternion_inverse(turn), motion->pose.orientation)};
    state->grips = firmness > 0;

    turn = quaternion_times(quaternion_times(turn, origin->orientation),
                            quaternion_inverse(motion->pose.orientation));
    struct screw stretch =
        screw_of(vec3_sub(vec3_add(origin->position, goal.linear), motion->pose.position),
                 quaternion_to_vector(turn));
    struct screw slip = screw_sub(screw_at(cue->rate + SCRIPT_GRIP_GOAL), motion->twist), load;
    for (int i = 0; i < 6; i++)
        load.at[i] = firmness * (world->grip_stiffness[i / 3] * stretch.at[i] +
                                 world->grip_damping[i / 3] * slip.at[i]);
    return load;
}

static bool has_grip(const struct arm_world_model *world)
{
    return world->grip_stiffness[LINEAR] + world->grip_stiffness[ANGULAR] +
               world->grip_damping[LINEAR] + world->grip_damping[ANGULAR] >
           0;
}

/* It never pulls, and has no friction. */
static double plane_force(const struct arm_world_model *world, const struct arm_motion *motion,
                          const struct cue *cue)
{
    double depth =
        cue->at[SCRIPT_PLANE_MOTION] +
        vec3_dot(world->plane_normal, vec3_sub(world->plane_point, motion->pose.position));
    double rising =
        vec3_dot(world->plane_normal, motion->twist.linear) - cue->rate[SCRIPT_PLANE_MOTION];
    return depth > 0 && world->stiffness > 0
               ? greater(world->stiffness * depth - world->damping * rising, 0)
               : 0;
}

/* Two uniform numbers, one less the other: peaked, bounded, and of variance 1. */
static double unit_noise(uint64_t counter)
{
    uint64_t bits = hash_scramble(counter);
    return ((double)(bits >> 32) - (double)(uint32_t)bits) * 0x1p-32 * sqrt(6);
}

static struct screw delayed_load(const struct arm_world_model *world, struct arm_world_state *state,
                                 const struct arm_motion *motion, const struct cue *cue)
{
    uint64_t tick = (uint64_t)state->ticks++;
    struct screw load = screw_at(cue->at + SCRIPT_HAND);
    state->grips &= has_grip(world);
    if (has_grip(world))
        load = screw_add(load, grip_load(world, state, motion, cue));
    load.linear = vec3_step(load.linear, plane_force(world, motion, cue), world->plane_normal);
    state->past_loads[tick & ARM_WORLD_MAX_DELAY_TICKS] = load;
    return state->past_loads[(tick - (uint64_t)world->delay_ticks) & ARM_WORLD_MAX_DELAY_TICKS];
}

struct screw arm_world_step(const struct arm_world_model *world, struct arm_world_state *state,
                            const struct arm_model *model, const struct arm_state *arm,
                            const struct arm_inputs *inputs, bool has_reference,
                            const double *script_inputs)
{
    /* The machine changes as the arm's picture of it does, which this tick takes a step further. */
    struct arm_gains gains = model->gains;
    if (arm->glide.ticks_left > 1) {
        struct arm_glide glide = arm->glide;
        glide.ticks_left--;
        gains = arm_glide_gains(&glide, model);
    }
    struct rotation flange;
    struct rotation tool = rotation_from_quaternion(quaternion_unit(gains.tool.orientation));
    has_reference &= model->chain.count || has_orientation(&inputs->reference_pose);
    arm_flange_rotation(model, &arm->motion, &tool, has_reference ? inputs : NULL, &flange);

    struct cue cue;
    read_script(world, state, model->dt, script_inputs, &cue);
    struct screw load = {0};
    if (arm->motion.placed)
        load = delayed_load(world, state, &arm->motion, &cue);
    if (cue.at[SCRIPT_LOAD] != 0)
        load = screw_add(load, arm_weight_of_load(&gains, &flange, cue.at[SCRIPT_LOAD]));
    struct screw reading = screw_add(arm_reading_of(model->wrench_form, &gains, &flange, load),
                                     screw_add(gains.bias, world->bias));
    for (int i = 0; i < 6; i++)
        reading.at[i] +=
            world->noise[i / 3] * unit_noise(world->seed + 6 * (uint64_t)state->ticks + i);
    return reading;
}
