#include "model/arm/arm.h"

#include "model/arm/calming.h"
#include "model/arm/dynamics.h"
#include "model/arm/follow.h"
#include "model/arm/glide.h"
#include "model/arm/pressing.h"
#include "model/arm/sensing.h"
#include "model/arm/slowing.h"
#include "model/arm/walls.h"

_Static_assert(sizeof(struct pose) == 7 * sizeof(double), "a pose is handed over as doubles");

const double *arm_reference(const struct arm_model *model, const struct arm_inputs *inputs)
{
    return model->chain.count ? (const double *)inputs->joints
                              : (const double *)&inputs->reference_pose;
}

const double *arm_setpoint(const struct arm_model *model, const struct arm_state *state)
{
    return model->chain.count ? state->motion.position : (const double *)&state->motion.pose;
}

static struct transform transform_of(struct pose pose)
{
    return (struct transform){rotation_from_quaternion(quaternion_unit(pose.orientation)),
                              pose.position};
}

/* The quaternion keeps its sign from tick to tick, for those who interpolate it. */
static void locate_tool(const struct arm_model *model, const struct transform *tool,
                        struct arm_motion *motion)
{
    struct transform *tip = &motion->kinematics.tip;
    chain_kinematics(&model->chain, motion->position, tool, &motion->kinematics);
    motion->pose =
        (struct pose){tip->origin, quaternion_beside(quaternion_from_rotation(&tip->rotation),
                                                     motion->pose.orientation)};
}

bool arm_place(const struct arm_model *model, struct arm_state *state, const double *position)
{
    for (int i = 0; i < arm_position_count(model); i++)
        if (!(fabs(position[i]) <= LARGEST))
            return false;
    struct arm_motion motion = {.placed = true, .pose.orientation.w = 1, .locks = model->locks};
    if (model->chain.count) {
        struct dexterity dexterity;
        struct transform tool = state->glide.ticks_left
                                    ? transform_of(arm_glide_gains(&state->glide, model).tool)
                                    : model->tool;
        memcpy(motion.position, position, (size_t)model->chain.count * sizeof *position);
        locate_tool(model, &tool, &motion);
        dexterity_measure(&dexterity, motion.kinematics.jacobian, model->chain.count,
                          model->dexterity_lever);
        motion.dexterity = dexterity.value;
    } else {
        memcpy(&motion.pose, position, sizeof motion.pose);
        if (!has_orientation(&motion.pose))
            return false;
        motion.pose.orientation = quaternion_unit(motion.pose.orientation);
        motion.kinematics.tip = transform_of(motion.pose);
        for (int i = 0; i < 6; i++)
            motion.kinematics.jacobian[i].at[i] = 1;
    }
    state->motion = motion;
    state->stop = (struct arm_stop){0};
    state->coefficients.started = state->sensing.filter_started = false;
    return true;
}

static const struct arm_agility *agility_of(const struct arm_model *model,
                                            const struct arm_state *state)
{
    return state->stop.lenient ? &state->stop.agility : &model->agility;
}

void arm_stop(const struct arm_model *model, struct arm_state *state, int64_t ticks)
{
    arm_plan_stop(agility_of(model, state), state, ticks, model->dt);
}

void arm_tare(const struct arm_model *model, struct arm_state *state, int64_t stop_ticks)
{
    arm_stop(model, state, stop_ticks);
    state->sensing.tare_sum = (struct screw){0};
    state->sensing.tare_count = 0;
    state->sensing.tare_ticks_left = model->tare_ticks;
}

bool arm_finds_nothing(const struct arm_model *model, const struct arm_state *state,
                       double *searched)
{
    return arm_is_pressing(state) && arm_search_has_ended(model, state, searched);
}

static bool adds_locks(struct arm_locks old, struct arm_locks next)
{
    return (next.locked & ~old.locked) || (next.locked && next.in_tool_frame != old.in_tool_frame);
}

void arm_retune(const struct arm_model *old, const struct arm_model *new, struct arm_state *state,
                int64_t ticks)
{
    if (!state->motion.placed)
        return;
    arm_glide_begin(old, new, state, ticks);

    /* The next tick sees whether these are needed. */
    struct arm_agility agility = state->glide.unchecked || state->motion.reserve.is_dated
                                     ? state->stop.agility
                                     : *agility_of(old, state);
    for (size_t i = 0; i < DOUBLE_COUNT(agility); i++)
        DOUBLES(agility)[i] = greater(DOUBLES(agility)[i], DOUBLES(new->agility)[i]);
    state->stop.agility = agility;
    state->glide.unchecked = true;
    if (adds_locks(state->motion.locks, new->locks))
        arm_stop(new, state, ticks);
}

static void update_locks(struct arm_work *work)
{
    struct arm_motion *motion = &work->state->motion;
    struct arm_locks wanted = work->model->locks;
    if ((wanted.locked != motion->locks.locked ||
         wanted.in_tool_frame != motion->locks.in_tool_frame) &&
        (!adds_locks(motion->locks, wanted) || is_at_rest(motion))) {
        /* What was learnt along the old axes says nothing about the new ones. */
        if (wanted.in_tool_frame != motion->locks.in_tool_frame)
            work->state->pressing = (struct arm_pressing){0};
        motion->locks = wanted;
        motion->lock_error = (struct screw){0};
    }
    for (int i = 0; i < 6; i++)
        work->free.at[i] = !(motion->locks.locked >> i & 1);
    work->yielding = work->free;
}

/* Room for the values of a glide. */
struct gliding {
    struct arm_gains gains;
    struct arm_ceilings ceilings;
};

static void advance_glide(struct arm_work *work, struct gliding *now)
{
    struct arm_glide *glide = &work->state->glide;
    glide->ticks_left--;
    work->glide_remaining = arm_glide_remaining(glide);
    now->gains = arm_glide_gains(glide, work->model);
    now->ceilings = arm_glide_ceilings(glide, work->model);
    work->gains = &now->gains;
    work->ceilings = &now->ceilings;

    /* The tool point moves on the flange, which is no motion of the arm's. */
    bool tool_moves = false;
    for (size_t i = 0; i < DOUBLE_COUNT(struct pose); i++)
        tool_moves |= DOUBLES(glide->gains.tool)[i] != DOUBLES(work->model->gains.tool)[i];
    if (tool_moves && glide->ticks_left)
        work->tool = transform_of(now->gains.tool);
    if (tool_moves && work->model->chain.count)
        locate_tool(work->model, &work->tool, &work->state->motion);
}

/* Returns the twist that the step really amounts to. */
static struct screw move_joints(struct arm_work *work, const double *velocities)
{
    const struct arm_model *model = work->model;
    struct arm_motion *motion = &work->state->motion;
    struct transform before = motion->kinematics.tip;
    for (int i = 0; i < work->count; i++) {
        double from = motion->position[i], to = from + velocities[i] * work->dt;
        double within = clamp(to, model->min_position[i], model->max_position[i]);
        /* Only rounding is cut off: a start outside the travel is not snapped in. */
        motion->position[i] = fabs(within - to) < 1e-12 && velocities[i] != 0 ? within : to;
        work->outputs->joints[i].acceleration = motion->joint_acceleration[i] =
            (velocities[i] - motion->velocity[i]) * work->rate;
    }
    locate_tool(model, &work->tool, motion);
    return twist_between(work, &before, &motion->kinematics.tip);
}

static struct screw move_pose(struct arm_work *work, struct screw twist)
{
    struct arm_motion *motion = &work->state->motion;
    struct pose *pose = &motion->pose;
    for (int i = 0; i < 6; i++)
        motion->joint_acceleration[i] = (twist.at[i] - motion->velocity[i]) * work->rate;
    pose->position = vec3_step(pose->position, work->dt, twist.linear);
    if (vec3_dot(twist.angular, twist.angular) > 0)
        pose->orientation = quaternion_unit(quaternion_times(
            quaternion_from_vector(vec3_scale(work->dt, twist.angular)), pose->orientation));
    motion->kinematics.tip =
        (struct transform){rotation_from_quaternion(pose->orientation), pose->position};
    return twist;
}

static void make_move(struct arm_work *work, const struct arm_wish *wish, const double *velocities)
{
    struct arm_motion *motion = &work->state->motion;
    struct screw aimed = jacobian_times(motion->kinematics.jacobian, work->count, velocities);
    struct rotation frame = motion->kinematics.tip.rotation;
    struct screw made =
        work->model->chain.count ? move_joints(work, velocities) : move_pose(work, aimed);
    memcpy(motion->velocity, velocities, (size_t)work->count * sizeof(double));

    if (motion->locks.locked) {
        struct screw slip = motion->locks.in_tool_frame ? screw_unrotate(&frame, made) : made;
        slip = screw_sub(slip, screw_times(work->free, slip));
        motion->lock_error = screw_step(motion->lock_error, -work->dt, slip);
    }
    if (is_at_rest(motion)) {
        motion->twist = motion->jog = motion->acceleration = motion->curvature = (struct screw){0};
        motion->bend_load = 0;
        memset(motion->joint_acceleration, 0, sizeof motion->joint_acceleration);
        motion->settles = motion->reserve.ticks != 0;
        motion->reserve.ticks = motion->reserve.done = motion->reserve.is_dated = 0;
        work->state->stop.ticks_left = work->state->stop.lenient = 0;
        return;
    }
    struct screw twist = limits_jerk(work->agility) ? made : screw_sub(aimed, motion->curvature);
    motion->acceleration = screw_scale(work->rate, screw_sub(twist, motion->twist));
    motion->twist = twist;
    motion->curvature = screw_sub(aimed, made);
    motion->jog = arm_jog_achieved(motion, wish);
    work->state->stop.ticks_left -= work->state->stop.ticks_left > 1;
}

static void stand(struct arm_work *work)
{
    work->state->coefficients.started = false;
    if (arm_is_pressing(work->state))
        arm_rest_from_pressing(work);
    if (arm_is_calming(work))
        arm_rest_from_calming(work);
}

static void yield_or_stop(struct arm_work *work, const struct arm_conditions *conditions)
{
    struct arm_state *state = work->state;
    update_locks(work);
    bool stands = !conditions->running || state->sensing.tare_ticks_left > 0;
    bool at_rest = is_at_rest(&state->motion);
    work->settles = state->motion.settles;
    state->motion.settles = false;
    if (stands && at_rest) {
        stand(work);
        return;
    }
    if (stands && !arm_is_stopping(state))
        arm_stop(work->model, state, 1);

    if (!stands && (arm_is_pressing(state) || !screw_is_zero(&work->inputs->force_target)))
        arm_press(work);
    arm_find_slow_limits(work);

    struct arm_wish wish;
    arm_wish_to_yield(work, conditions, &wish);
    if (arm_is_stopping(state)) {
        arm_wish_to_stop(work, &wish);
        work->warnings = 0;
    }
    if (at_rest && screw_is_zero(&wish.twist))
        return;
    double velocities[MAX_JOINTS];
    arm_follow(work, &wish, velocities);
    make_move(work, &wish, velocities);
}

static void measure_following(const struct arm_work *work)
{
    const struct arm_model *model = work->model;
    const struct arm_motion *motion = &work->state->motion;
    struct arm_outputs *outputs = work->outputs;
    for (int i = 0; i < model->chain.count; i++) {
        double error = fabs(work->inputs->joints[i].reference_position - motion->position[i]);
        /* A joint with no end may report its angle within one turn. */
        if (error > M_PI && model->endless_joints >> i & 1)
            error = fabs(error - 2 * M_PI * floor(error / (2 * M_PI) + 0.5));
        outputs->following_error = greater(outputs->following_error, error);
    }
    if (model->chain.count)
        return;
    const struct pose *reference = &work->inputs->reference_pose;
    outputs->following_error = vec3_length(vec3_sub(reference->position, motion->pose.position));
    outputs->following_angle = vec3_length(quaternion_to_vector(
        quaternion_times(reference->orientation, quaternion_inverse(motion->pose.orientation))));
}

uint64_t arm_step(const struct arm_model *model, struct arm_state *state,
                  const struct arm_inputs *inputs, const struct arm_conditions *conditions,
                  struct arm_outputs *outputs)
{
    const struct arm_motion *motion = &state->motion;
    struct arm_work work = {.model = model,
                            .state = state,
                            .inputs = inputs,
                            .outputs = outputs,
                            .dt = model->dt,
                            .rate = 1 / model->dt,
                            .gains = &model->gains,
                            .ceilings = &model->ceilings,
                            .agility = agility_of(model, state),
                            .tool = model->tool,
                            .count = model->chain.count ? model->chain.count : 6};
    struct gliding gliding;
    if (state->glide.ticks_left > 0)
        advance_glide(&work, &gliding);

    bool has_reference = conditions->has_reference &&
                         (model->chain.count || has_orientation(&inputs->reference_pose));
    struct rotation flange;
    work.senses =
        conditions->wrench_usable && (arm_flange_rotation(model, motion, &work.tool.rotation,
                                                          has_reference ? inputs : NULL, &flange) ||
                                      model->wrench_form == WRENCH_BASE_AT_TOOL);
    arm_glide_load(&work, conditions->load_ticks);
    arm_sense(&work, work.senses ? &flange : NULL);

    outputs->following_error = outputs->following_angle = 0;
    outputs->held_by_joints = outputs->held_by_walls = outputs->held_by_singularity = 0;
    outputs->in_contact = outputs->contact_directions = 0;
    outputs->added_damping[LINEAR] = outputs->added_damping[ANGULAR] = 0;
    for (int i = 0; i < model->chain.count; i++)
        outputs->joints[i].acceleration = 0;
    if (motion->placed && has_reference)
        measure_following(&work);
    if (motion->placed)
        yield_or_stop(&work, conditions);
    if (arm_is_pressing(state))
        arm_report_pressing(&work);
    state->glide.unchecked = false;

    outputs->pose = motion->pose;
    outputs->twist = motion->twist;
    outputs->dexterity = motion->dexterity;
    for (int i = 0; i < model->chain.count; i++) {
        outputs->joints[i].position = motion->position[i];
        outputs->joints[i].velocity = motion->velocity[i];
    }
    return work.warnings;
}
