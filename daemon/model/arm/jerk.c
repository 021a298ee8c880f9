#include "model/arm/jerk.h"

/* The acceleration eases off at this share of the limit, which leaves room to steer. */
#define EASING_SHARE 0.9

/* The greatest acceleration that can be eased off, tick by tick, within a change of speed. */
static double reach(double change, double jerk, double dt)
{
    if (jerk == INFINITY)
        return INFINITY;
    double step = EASING_SHARE * jerk * dt;
    double ticks = floor(sqrt(0.25 + 2 * change / (step * dt)) - 0.5);
    return change / ((ticks + 1) * dt) + ticks * step / 2;
}

/* Fewer than six joints cannot move the two parts apart, so there both are cut alike. */
static struct screw cut_to(const struct arm_work *work, struct screw value, const double *lengths)
{
    double linear = vec3_share_within(value.linear, lengths[LINEAR]);
    double angular = vec3_share_within(value.angular, lengths[ANGULAR]);
    if (work->count < 6)
        linear = angular = lesser(linear, angular);
    return screw_of(vec3_scale(linear, value.linear), vec3_scale(angular, value.angular));
}

struct screw arm_jerk_aim(const struct arm_work *work, struct screw last, struct screw wanted,
                          struct screw goal)
{
    struct screw change = screw_sub(wanted, last), gap = screw_sub(goal, last);
    double most[SCREW_PARTS];
    for (int part = 0; part < SCREW_PARTS; part++) {
        double room = greater(vec3_length(gap.part[part]), vec3_length(change.part[part]));
        most[part] = lesser(work->agility->acceleration[part],
                            reach(room + 1e-12, work->agility->jerk[part], work->dt));
    }
    return cut_to(work, screw_scale(work->rate, change), most);
}

double arm_jerk_horizon(const struct arm_work *work, struct screw acceleration)
{
    const double *jerk = work->agility->jerk;
    double easing = greater(vec3_length(acceleration.linear) / jerk[LINEAR],
                            vec3_length(acceleration.angular) / jerk[ANGULAR]);
    return (work->dt + easing / EASING_SHARE) / 2;
}

/* A change of acceleration that spends the jerk first on easing into the speed limit. */
static struct vec3 ease_first(struct vec3 change, struct vec3 last, struct vec3 velocity,
                              double limit, double jerk, double dt)
{
    double speed = vec3_length(velocity), step = jerk * dt;
    if (speed == 0 || limit == INFINITY || jerk == INFINITY)
        return change;
    struct vec3 ahead = vec3_scale(1 / speed, velocity);
    double along = vec3_dot(change, ahead);
    double most = reach(greater(limit - speed, 0), jerk, dt) - vec3_dot(last, ahead);
    /* A step across the velocity lengthens it too. */
    struct vec3 turning = vec3_cross(vec3_add(last, change), ahead);
    most -= vec3_dot(turning, turning) * dt / (2 * limit);
    if (along <= most)
        return change;
    most = greater(most, -step);
    struct vec3 across = vec3_step(change, -along, ahead);
    return vec3_step(vec3_within(across, sqrt(greater(step * step - most * most, 0))), most, ahead);
}

struct screw arm_jerk_toward(const struct arm_work *work, struct screw aim)
{
    const struct arm_motion *motion = &work->state->motion;
    const double *jerk = work->agility->jerk;
    struct screw last = free_part(work, motion->acceleration);
    double most[] = {jerk[LINEAR] * work->dt, jerk[ANGULAR] * work->dt};
    struct screw change = cut_to(work, screw_sub(aim, last), most);
    for (int part = 0; part < SCREW_PARTS && work->count >= 6; part++)
        change.part[part] = ease_first(change.part[part], last.part[part], motion->twist.part[part],
                                       work->ceilings->speed[part], jerk[part], work->dt);
    return cut_to(work, screw_add(last, free_part(work, change)), work->agility->acceleration);
}

double arm_jerk_delay(const struct arm_agility *agility, const struct arm_motion *motion)
{
    double delay = 0;
    for (int part = 0; part < SCREW_PARTS; part++) {
        struct vec3 velocity = motion->twist.part[part];
        double speed = vec3_length(velocity), jerk = EASING_SHARE * agility->jerk[part];
        double gaining =
            speed > 0 ? greater(vec3_dot(motion->acceleration.part[part], velocity), 0) / speed : 0;
        delay = greater(delay, 2 * (sqrt(speed / jerk) + gaining / jerk));
    }
    return delay;
}
