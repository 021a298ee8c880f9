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

struct screw arm_jerk_toward(const struct arm_work *work, struct screw aim)
{
    const double *jerk = work->agility->jerk;
    struct screw last = free_part(work, work->state->motion.acceleration);
    double most[] = {jerk[LINEAR] * work->dt, jerk[ANGULAR] * work->dt};
    return screw_add(last, cut_to(work, screw_sub(aim, last), most));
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
