#include "kdl/bed.h"

#include <check.h>
#include <stdlib.h>

#include "base/memory.h"
#include "model/arm/check.h"
#include "model/arm/glide.h"

/* Check writes to a pipe for each assertion that passes, which is too slow for every tick. */
#define DEMAND(condition, format, ...)                                                             \
    do {                                                                                           \
        if (!(condition))                                                                          \
            ck_abort_msg("tick %lld: " format, (long long)bed->ticks, __VA_ARGS__);                \
    } while (0)

const char *const bed_arms[] = {SIX_JOINTS GUIDING JOINT_LIMITS, SEVEN_JOINTS GUIDING JOINT_LIMITS,
                                NO_JOINTS GUIDING, THREE_JOINTS GUIDING JOINT_LIMITS};

static void apply(struct bed *bed, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
static void apply(struct bed *bed, const char *format, va_list arguments)
{
    struct buffer settings = {0};
    struct arm_verdict verdict;
    buffer_vprintf(&settings, format, arguments);
    arm_params_change(bed->params, buffer_text(&settings));
    buffer_free(&settings);
    bool ok = arm_check(bed->params, bed->period, false, &verdict);
    ck_assert_msg(ok, "%s: %s", verdict.refusal.key, verdict.refusal.cause);
    arm_prepare(&bed->model, bed->params, bed->period);
}

static struct kdl_frame locate(struct bed *bed, const double *position)
{
    return bed->model.chain.count ? kdl_forward(bed->twin, position) : kdl_frame_of_pose(position);
}

void bed_place(struct bed *bed, const double *position)
{
    ck_assert(arm_place(&bed->model, &bed->state, position));
    memcpy((double *)arm_reference(&bed->model, &bed->inputs), position,
           (size_t)arm_position_count(&bed->model) * sizeof *position);
    bed->mark = bed->tool = locate(bed, position);
    bed->twist = bed->acceleration = (struct screw){0};
    bed->outputs = (struct arm_outputs){0};
}

struct bed *bed_create(const char *format, ...)
{
    struct bed *bed = allocate(1, sizeof *bed);
    va_list arguments;
    bed->period = BED_PERIOD;
    bed->settling_ticks = 2 * BED_RETUNE_TICKS;
    bed->params = arm_params_create("");
    va_start(arguments, format);
    apply(bed, format, arguments);
    va_end(arguments);

    struct vec3 weight = vec3_scale(bed->params->payload.mass, arm_gravity(bed->params));
    memcpy(bed->weight, &weight, sizeof weight);
    memcpy(bed->center, bed->params->payload.center.at, sizeof bed->center);
    bed->twin = twin_of(bed->params);
    bed->limits = bed->model;
    bed->conditions =
        (struct arm_conditions){.running = true, .wrench_usable = true, .has_reference = true};
    bed_place(bed, bed->params->start_position.at);
    return bed;
}

void bed_set_period(struct bed *bed, double period)
{
    bed->period = period;
    arm_prepare(&bed->model, bed->params, period);
}

void bed_destroy(struct bed *bed)
{
    kdl_destroy(bed->twin);
    arm_params_free(bed->params);
    free(bed);
}

static void loosen(double *limit, double other)
{
    *limit = fmax(*limit, other);
}

void bed_retune(struct bed *bed, const char *format, ...)
{
    struct arm_model old = bed->model, *new = &bed->model, *limits = &bed->limits;
    va_list arguments;
    va_start(arguments, format);
    apply(bed, format, arguments);
    va_end(arguments);
    arm_retune(&old, new, &bed->state, BED_RETUNE_TICKS);

    bed->settled_at = bed->ticks + bed->settling_ticks;
    for (size_t i = 0; i < DOUBLE_COUNT(new->ceilings); i++)
        loosen(&DOUBLES(limits->ceilings)[i], DOUBLES(new->ceilings)[i]);
    for (size_t i = 0; i < DOUBLE_COUNT(new->agility); i++)
        loosen(&DOUBLES(limits->agility)[i], DOUBLES(new->agility)[i]);
    for (int i = 0; i < MAX_JOINTS; i++) {
        limits->min_position[i] = fmin(limits->min_position[i], new->min_position[i]);
        limits->max_position[i] = fmax(limits->max_position[i], new->max_position[i]);
    }
}

static void check_joint(struct bed *bed, int i, double last_velocity)
{
    const struct arm_model *limits = &bed->limits;
    const struct arm_joint_outputs *joint = &bed->outputs.joints[i];
    double last = bed->inputs.joints[i].reference_position;
    double velocity = (joint->position - last) / bed->period;
    double acceleration = (velocity - last_velocity) / bed->period;
    DEMAND(joint->position >= fmin(limits->min_position[i], last) &&
               joint->position <= fmax(limits->max_position[i], last),
           "joint %d goes from %.17g to %.17g", i + 1, last, joint->position);
    /* A weak joint may still be braking for a limit that a retune has lowered. */
    DEMAND(fabs(velocity) <= limits->ceilings.joint_speed[i] + 1e-9 ||
               fabs(velocity) < fabs(last_velocity) - 1e-9,
           "joint %d has the speed %.12g", i + 1, velocity);
    DEMAND(fabs(acceleration) <= limits->agility.joint_acceleration[i] + 1e-6,
           "joint %d accelerates at %.12g", i + 1, acceleration);
    DEMAND(fabs(joint->velocity - velocity) < 1e-9 &&
               fabs(joint->acceleration - acceleration) < 1e-6,
           "joint %d publishes other rates than it has", i + 1);
}

static void measure(struct bed *bed, const struct kdl_frame *tool)
{
    struct screw step;
    kdl_difference(&bed->tool, tool, step.at);
    struct screw velocity = screw_scale(1 / bed->period, step);
    struct screw acceleration = screw_scale(1 / bed->period, screw_sub(velocity, bed->twist));
    bed->jerk = screw_scale(1 / bed->period, screw_sub(acceleration, bed->acceleration));
    bed->acceleration = acceleration;
    bed->twist = velocity;
    bed->tool = *tool;
    bed->hand_work += screw_dot(&bed->hand, &step);
    bed->least_hand_work = fmin(bed->least_hand_work, bed->hand_work);
}

void bed_tick(struct bed *bed)
{
    struct arm_outputs last = bed->outputs;
    if (!bed->reads_by_itself) {
        struct screw reading;
        kdl_reading(bed->twin, &bed->tool, bed->hand.at, bed->weight, bed->center, reading.at);
        bed->inputs.measured_wrench = screw_add(reading, bed->bias);
    }
    bed->warnings =
        arm_step(&bed->model, &bed->state, &bed->inputs, &bed->conditions, &bed->outputs);
    bed->ticks++;

    for (int i = 0; i < bed->model.chain.count; i++) {
        check_joint(bed, i, last.joints[i].velocity);
        bed->inputs.joints[i].reference_position = bed->outputs.joints[i].position;
    }
    bed->inputs.reference_pose = bed->outputs.pose;
    struct kdl_frame tool = locate(bed, arm_reference(&bed->model, &bed->inputs));
    struct kdl_frame published = kdl_frame_of_pose((const double *)&bed->outputs.pose);
    struct screw error;
    kdl_difference(&tool, &published, error.at);
    DEMAND(screw_dot(&error, &error) < 1e-18 || bed->tool_changed,
           "the pose is %g from the forward kinematics", sqrt(screw_dot(&error, &error)));
    measure(bed, &tool);
    if (bed->settled_at && bed->ticks >= bed->settled_at && !arm_is_stopping(&bed->state)) {
        bed->limits = bed->model;
        bed->settled_at = 0;
    }
}

void bed_run(struct bed *bed, struct screw hand, double seconds)
{
    bed->hand = hand;
    for (long tick = lround(seconds / bed->period); tick > 0; tick--)
        bed_tick(bed);
}

struct screw bed_moved(const struct bed *bed)
{
    struct screw moved;
    kdl_difference(&bed->mark, &bed->tool, moved.at);
    return moved;
}

void bed_mark(struct bed *bed)
{
    bed->mark = bed->tool;
}

struct vec3 bed_point(const struct bed *bed)
{
    return (struct vec3){bed->tool.position[0], bed->tool.position[1], bed->tool.position[2]};
}

struct rotation bed_axes(const struct kdl_frame *frame)
{
    const double *r = frame->rotation;
    return (struct rotation){{r[0], r[3], r[6]}, {r[1], r[4], r[7]}, {r[2], r[5], r[8]}};
}

struct screw push(double x, double y, double z)
{
    return (struct screw){.linear = {x, y, z}};
}

struct screw twist(double x, double y, double z)
{
    return (struct screw){.angular = {x, y, z}};
}

struct vec3 random_direction(struct random *random)
{
    double z = random_between(random, -1, 1), angle = random_between(random, 0, 2 * M_PI);
    return (struct vec3){sqrt(1 - z * z) * cos(angle), sqrt(1 - z * z) * sin(angle), z};
}

struct screw random_load(struct random *random, double force, double torque)
{
    struct vec3 linear = vec3_scale(force, random_direction(random));
    double size = random_between(random, 0, torque);
    return screw_of(linear, vec3_scale(size, random_direction(random)));
}

double degrees_between(struct vec3 a, struct vec3 b)
{
    return atan2(vec3_length(vec3_cross(a, b)), vec3_dot(a, b)) * 180 / M_PI;
}
