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
    for (int i = 0; i < 6; i++)
        lookup_prepare(&world->hand[i], &params->hand.tables[i]);
}

/* It never pulls, and has no friction. */
static double plane_force(const struct arm_world_model *world, const struct arm_motion *motion)
{
    double depth =
        vec3_dot(world->plane_normal, vec3_sub(world->plane_point, motion->pose.position));
    double rising = vec3_dot(world->plane_normal, motion->twist.linear);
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
                                 const struct arm_motion *motion, double dt,
                                 const double *hand_inputs)
{
    uint64_t tick = (uint64_t)state->ticks++;
    uint64_t script_tick = world->repeat_ticks ? tick % (uint64_t)world->repeat_ticks : tick;
    struct screw load;
    for (int i = 0; i < 6; i++)
        load.at[i] = lookup_at(&world->hand[i],
                               world->hand[i].driven ? hand_inputs[i] : (double)script_tick * dt);
    load.linear = vec3_step(load.linear, plane_force(world, motion), world->plane_normal);
    state->past_loads[tick & ARM_WORLD_MAX_DELAY_TICKS] = load;
    return state->past_loads[(tick - (uint64_t)world->delay_ticks) & ARM_WORLD_MAX_DELAY_TICKS];
}

struct screw arm_world_step(const struct arm_world_model *world, struct arm_world_state *state,
                            const struct arm_model *model, const struct arm_state *arm,
                            const struct arm_inputs *inputs, bool has_reference,
                            const double *hand_inputs)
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

    struct screw load = {0};
    if (arm->motion.placed)
        load = delayed_load(world, state, &arm->motion, model->dt, hand_inputs);
    struct screw reading = screw_add(arm_reading_of(model->wrench_form, &gains, &flange, load),
                                     screw_add(gains.bias, world->bias));
    for (int i = 0; i < 6; i++)
        reading.at[i] +=
            world->noise[i / 3] * unit_noise(world->seed + 6 * (uint64_t)state->ticks + i);
    return reading;
}
