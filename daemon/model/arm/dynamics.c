#include "model/arm/dynamics.h"

#include "base/macros.h"
#include "model/arm/calming.h"
#include "model/arm/pressing.h"
#include "model/arm/slowing.h"
#include "schema/warning.h"

#define LEAST_MASS 1e-9
/* A slower twist is none, so that an arm that is let go comes to a true rest. In m/s and rad/s. */
#define STILL 1e-9
/* With less damping, a mass is taken to settle in this many seconds all the same. */
#define LONGEST_SETTLING 1.0

/* From the target to the tool, in the directions of the frame that yield. */
static struct screw find_deflection(const struct arm_work *work, unsigned untold)
{
    const struct arm_motion *motion = &work->state->motion;
    const struct pose *target = &work->inputs->target;
    if (!has_orientation(target))
        return (struct screw){0};
    struct quaternion turn =
        quaternion_times(motion->pose.orientation, quaternion_inverse(target->orientation));
    struct screw deflection =
        screw_of(vec3_sub(motion->pose.position, target->position), quaternion_to_vector(turn));
    FOR_EACH_BIT (i, untold & 7)
        deflection.at[i] = 0;
    return screw_times(work->yielding, to_frame(motion, deflection));
}

static double table_value(const struct lookup *table, double driven_input, double usual_input)
{
    return lookup_at(table, table->driven ? driven_input : usual_input);
}

static double smooth_factor(double last, double input, double share)
{
    double factor = input > 0 ? input : 1;
    return fabs(factor - last) < 1e-12 ? factor : blend(last, factor, 1 - share);
}

static void find_coefficients(struct arm_work *work, const struct arm_conditions *conditions,
                              const struct screw *velocity, const struct screw *deflection)
{
    const struct arm_model *model = work->model;
    struct arm_coefficients *now = &work->state->coefficients;
    double share = now->started ? model->factor_share : 1;
    now->mass_factor = smooth_factor(now->mass_factor, work->inputs->mass_factor, share);
    now->damping_factor = smooth_factor(now->damping_factor, work->inputs->damping_factor, share);
    now->started = true;

    for (int part = 0; part < SCREW_PARTS; part++) {
        const struct lookup *tables = model->tables[part];
        const double *driven = conditions->table_inputs[part];
        double speed = tables[ARM_DAMPING].varies ? vec3_length(velocity->part[part]) : 0;
        double distance = tables[ARM_STIFFNESS].varies ? vec3_length(deflection->part[part]) : 0;
        double values[] = {
            now->mass_factor *
                table_value(&tables[ARM_MASS], driven[ARM_MASS], work->inputs->virtual_mass),
            now->damping_factor * table_value(&tables[ARM_DAMPING], driven[ARM_DAMPING], speed),
            table_value(&tables[ARM_STIFFNESS], driven[ARM_STIFFNESS], distance)};
        UNROLLED
        for (int table = 0; table < ARM_TABLE_COUNT; table++)
            now->of[table].part[part] =
                vec3_scale(values[table], model->per_direction[table].part[part]);
    }

    const struct arm_coefficients *before = &work->state->glide.coefficients;
    for (int table = 0; work->glide_remaining > 0 && before->started && table < ARM_TABLE_COUNT;
         table++)
        for (int i = 0; i < 6; i++)
            now->of[table].at[i] =
                blend(before->of[table].at[i], now->of[table].at[i], work->glide_remaining);
}

static double share_past(struct arm_dead_zone zone, double length)
{
    if (length < zone.width || length == 0)
        return 0;
    return zone.subtracts ? 1 - zone.width / length : 1;
}

/* The zone acts on the whole vector, as the sensor's noise and bias know nothing of locks. */
static struct screw past_dead_zones(const struct arm_work *work, struct screw load)
{
    for (int part = 0; part < SCREW_PARTS; part++) {
        const struct arm_fading_zone *fading = &work->state->glide.zones[part];
        double length = vec3_length(load.part[part]);
        double share = share_past(work->model->dead_zones[part], length);
        if (work->glide_remaining > 0)
            share = blend(share_past(fading->zone, length), share,
                          work->glide_remaining * fading->share);
        load.part[part] = vec3_scale(share, load.part[part]);
    }
    return load;
}

static struct screw spring_load(struct arm_work *work, struct screw deflection)
{
    struct arm_coefficients *coefficients = &work->state->coefficients;
    struct screw load = screw_times(coefficients->of[ARM_STIFFNESS], deflection);
    for (int part = 0; part < SCREW_PARTS; part++) {
        double length = vec3_length(load.part[part]), limit = work->ceilings->spring[part];
        coefficients->spring_load[part] = lesser(length, limit);
        if (length > limit) {
            load.part[part] = vec3_scale(limit / length, load.part[part]);
            work->warnings |= WARNING(SPRING_LIMIT);
        }
    }
    return load;
}

/*
 * The W of v += (F - D·v)·dt/W. With a = D·dt/M the exact one is M·a/(1 - exp(-a)); this has
 * exp(a) up to its cube, and stays stable however light the mass. The other two terms keep a stiff
 * spring and a steep damping table from chattering.
 */
static double step_inertia(double mass, double damping, double stiffness, double rise, double dt)
{
    double drag = damping * dt, square = mass * mass;
    return drag + mass * square / (square + drag * (mass / 2 + drag * (1 / 6.))) +
           (rise + stiffness * dt / 2) * dt;
}

static struct screw within_speed_limits(struct arm_work *work, struct screw twist)
{
    for (int part = 0; part < SCREW_PARTS; part++) {
        double share =
            vec3_share_within(twist.part[part], lesser(work->ceilings->speed[part], LARGEST));
        if (share < 1)
            work->warnings |= WARNING(VELOCITY_LIMIT);
        if (vec3_dot(twist.part[part], twist.part[part]) < STILL * STILL)
            share = 0;
        twist.part[part] = vec3_scale(share, twist.part[part]);
    }
    return work->slows ? arm_slowed(work, twist) : twist;
}

/* In the frame's axes. What a target presses with must not lift the noise over the dead zone. */
static struct screw find_push(const struct arm_work *work)
{
    const struct arm_motion *motion = &work->state->motion;
    if (!work->pressed)
        return to_frame(motion, past_dead_zones(work, work->outputs->sensed_wrench));
    struct screw load = to_frame(motion, work->outputs->sensed_wrench);
    FOR_EACH_BIT (i, work->pressed)
        load.at[i] = 0;
    return past_dead_zones(work, load);
}

/* A force target's velocity goes past the mass and the damper. */
static struct screw with_pressing(const struct arm_work *work, struct screw in_frame)
{
    FOR_EACH_BIT (i, work->pressed)
        in_frame.at[i] = work->pressing_twist.at[i];
    return from_frame(&work->state->motion, in_frame);
}

void arm_wish_to_yield(struct arm_work *work, const struct arm_conditions *conditions,
                       struct arm_wish *wish)
{
    const struct arm_motion *motion = &work->state->motion;
    const struct arm_coefficients *coefficients = &work->state->coefficients;
    struct screw velocity =
        screw_times(work->yielding, to_frame(motion, screw_sub(motion->twist, motion->jog)));
    struct screw deflection = find_deflection(work, conditions->untold_target);
    find_coefficients(work, conditions, &velocity, &deflection);

    struct screw mass = coefficients->of[ARM_MASS], damping = coefficients->of[ARM_DAMPING];
    if (arm_is_calming(work))
        arm_calm(work, velocity, &mass, &damping);
    struct screw net =
        screw_sub(screw_times(work->yielding, find_push(work)), spring_load(work, deflection));
    net = screw_sub(net, screw_times(damping, velocity));

    struct screw next;
    UNROLLED
    for (int i = 0; i < 6; i++) {
        double rise = work->model->damping_rise[i / 3] * coefficients->damping_factor *
                      work->model->per_direction[ARM_DAMPING].at[i];
        wish->inertia.at[i] = step_inertia(greater(mass.at[i], LEAST_MASS), damping.at[i],
                                           coefficients->of[ARM_STIFFNESS].at[i], rise, work->dt);
        next.at[i] = velocity.at[i] + net.at[i] * work->dt / wish->inertia.at[i];
    }
    wish->drag = greater(lesser(lesser(damping.at[0], damping.at[1]), damping.at[2]),
                         wish->inertia.at[0] / LONGEST_SETTLING);
    wish->mass_twist = with_pressing(work, next);
    wish->jog = from_frame(motion, screw_times(work->yielding, work->inputs->jog));
    wish->goal = wish->twist = within_speed_limits(work, screw_add(wish->mass_twist, wish->jog));
    if (!limits_jerk(work->agility))
        return;

    uint64_t warnings = work->warnings;
    for (int i = 0; i < 6; i++)
        next.at[i] = velocity.at[i] +
                     net.at[i] / greater(damping.at[i], wish->inertia.at[i] / LONGEST_SETTLING);
    wish->goal = within_speed_limits(work, screw_add(with_pressing(work, next), wish->jog));
    work->warnings = warnings;
}

void arm_wish_to_stop(const struct arm_work *work, struct arm_wish *wish)
{
    double kept = 1 - 1 / (double)work->state->stop.ticks_left;
    wish->twist = screw_scale(kept, free_part(work, work->state->motion.twist));
    if (work->state->pressing.active)
        wish->twist = arm_without_pressing(work, wish->twist);
    wish->mass_twist = wish->twist;
    wish->goal = wish->jog = (struct screw){0};
}

/* How much of `whole` there is in `part`, 0 to 1. */
static double share_of(struct vec3 part, struct vec3 whole)
{
    double square = vec3_dot(whole, whole);
    return square > STILL * STILL ? clamp(vec3_dot(part, whole) / square, 0, 1) : 0;
}

/*
 * The mass keeps no more than it wished for. If what a wall took from the jog were booked to the
 * mass, the tool would spring back when the jog ends.
 */
struct screw arm_jog_achieved(const struct arm_motion *motion, const struct arm_wish *wish)
{
    struct screw jog;
    for (int part = 0; part < SCREW_PARTS; part++) {
        struct vec3 achieved = motion->twist.part[part], mass = wish->mass_twist.part[part];
        struct vec3 wanted = wish->jog.part[part], last = motion->jog.part[part];
        if (vec3_dot(wanted, wanted) > 0)
            jog.part[part] = vec3_step(achieved, -share_of(vec3_sub(achieved, wanted), mass), mass);
        else
            jog.part[part] = vec3_scale(share_of(vec3_sub(achieved, mass), last), last);
    }
    return jog;
}
