#include "model/arm/sensing.h"

bool arm_flange_rotation(const struct arm_model *model, const struct arm_motion *motion,
                         const struct rotation *tool, const struct arm_inputs *reference,
                         struct rotation *flange)
{
    if (reference && model->chain.count) {
        *flange = chain_flange_rotation(&model->chain, &reference->joints[0].reference_position);
        return true;
    }
    struct rotation tip = motion->kinematics.tip.rotation, back = rotation_inverse(tool);
    if (reference)
        tip = rotation_from_quaternion(quaternion_unit(reference->reference_pose.orientation));
    *flange = rotation_times(&tip, &back);
    return reference || motion->placed;
}

/* In flange axes, about the flange's origin. */
static struct screw payload_weight(const struct arm_gains *gains, const struct rotation *flange)
{
    struct vec3 gravity = unrotate(flange, gains->gravity);
    return screw_of(vec3_scale(gains->payload_mass, gravity),
                    vec3_cross(gains->payload_moment, gravity));
}

static struct screw load_of(enum wrench_form form, const struct arm_gains *gains,
                            const struct rotation *flange, struct screw reading)
{
    struct screw load = screw_times(gains->scale, reading);
    if (form == WRENCH_BASE_AT_TOOL)
        return load;
    if (form == WRENCH_BASE_AT_FLANGE)
        return wrench_about(load, rotate(flange, gains->tool.position));
    load = wrench_about(screw_rotate(&gains->sensor.rotation, load),
                        vec3_scale(-1, gains->sensor.origin));
    load = screw_sub(load, payload_weight(gains, flange));
    return screw_rotate(flange, wrench_about(load, gains->tool.position));
}

/* The axes whose transpose undoes these, even where a glide has left them skewed. */
static struct rotation dual_axes(const struct rotation *axes)
{
    struct vec3 x = vec3_cross(axes->y, axes->z);
    double inverse = 1 / greater(vec3_dot(axes->x, x), 1e-9);
    return (struct rotation){vec3_scale(inverse, x),
                             vec3_scale(inverse, vec3_cross(axes->z, axes->x)),
                             vec3_scale(inverse, vec3_cross(axes->x, axes->y))};
}

struct screw arm_reading_of(enum wrench_form form, const struct arm_gains *gains,
                            const struct rotation *flange, struct screw load)
{
    struct vec3 to_flange = vec3_scale(-1, gains->tool.position);
    if (form == WRENCH_BASE_AT_FLANGE) {
        load = wrench_about(load, rotate(flange, to_flange));
    } else if (form == WRENCH_RAW) {
        struct rotation sensor = dual_axes(&gains->sensor.rotation);
        load = screw_add(wrench_about(screw_unrotate(flange, load), to_flange),
                         payload_weight(gains, flange));
        load = screw_unrotate(&sensor, wrench_about(load, gains->sensor.origin));
    }
    /* A scale that glides to the other sign passes 0. */
    for (int i = 0; i < 6; i++)
        load.at[i] = fabs(gains->scale.at[i]) > 1e-30 ? load.at[i] / gains->scale.at[i] : 0;
    return load;
}

struct screw arm_weight_of_load(const struct arm_gains *gains, const struct rotation *flange,
                                double mass)
{
    struct vec3 weight = vec3_scale(mass, gains->gravity);
    return screw_of(weight, vec3_cross(rotate(flange, gains->load_lever), weight));
}

void arm_glide_load(struct arm_work *work, int64_t ticks)
{
    struct arm_load *load = &work->state->load;
    if (work->inputs->payload_mass != load->goal) {
        load->goal = work->inputs->payload_mass;
        load->ticks_left = ticks;
    }
    if (load->ticks_left > 1 && work->state->coefficients.started)
        load->mass += (load->goal - load->mass) / (double)load->ticks_left--;
    else
        *load = (struct arm_load){load->goal, load->goal, 0};
    work->outputs->payload_mass = load->mass;
}

/* By the new tuning, as that is what the zero has to fit once a glide is over. */
static void carry_on_tare(struct arm_work *work, const struct rotation *flange)
{
    struct arm_sensing *sensing = &work->state->sensing;
    if (!is_at_rest(&work->state->motion))
        return;
    if (flange) {
        const struct arm_gains *gains = &work->model->gains;
        struct screw expected =
            arm_reading_of(work->model->wrench_form, gains, flange,
                           arm_weight_of_load(gains, flange, work->state->load.goal));
        sensing->tare_sum =
            screw_add(sensing->tare_sum, screw_sub(work->inputs->measured_wrench, expected));
        sensing->tare_count++;
    }
    if (--sensing->tare_ticks_left > 0 || sensing->tare_count == 0)
        return;
    sensing->tare = screw_scale(1 / (double)sensing->tare_count, sensing->tare_sum);
    /* All zero would mean that there has been no tare. */
    if (screw_is_zero(&sensing->tare))
        sensing->tare.at[0] = TINY;
    sensing->filter_started = false;
}

void arm_sense(struct arm_work *work, const struct rotation *flange)
{
    struct arm_sensing *sensing = &work->state->sensing;
    if (sensing->tare_ticks_left > 0)
        carry_on_tare(work, flange);

    struct screw load = {0};
    if (flange) {
        const struct screw *bias =
            screw_is_zero(&sensing->tare) ? &work->gains->bias : &sensing->tare;
        load = load_of(work->model->wrench_form, work->gains, flange,
                       screw_sub(work->inputs->measured_wrench, *bias));
        if (work->state->load.mass != 0)
            load = screw_sub(load, arm_weight_of_load(work->gains, flange, work->state->load.mass));
    }
    work->outputs->sensed_force = vec3_length(load.linear);
    work->outputs->sensed_torque = vec3_length(load.angular);
    work->outputs->tare_offset = sensing->tare;
    work->outputs->taring = sensing->tare_ticks_left > 0;

    double share = work->model->lowpass_share;
    if (share < 1 && sensing->filter_started)
        for (int i = 0; i < 6; i++)
            load.at[i] = flush_tiny(blend(sensing->filtered.at[i], load.at[i], 1 - share));
    sensing->filter_started = true;
    work->outputs->sensed_wrench = sensing->filtered = load;
}
