#include "model/arm/jerk.h"

/* The acceleration eases off at this share of the limit, which leaves room to steer. */
#define EASING_SHARE 0.9
/* With joints, the path's bends take the rest of the jerk limit and of the speed limit. */
#define JOINTED_SHARE 0.9
#define JOINTED_SPEED_SHARE 0.995

double arm_jerk_reach(double change, double jerk, double dt)
{
    if (jerk == INFINITY)
        return INFINITY;
    double step = EASING_SHARE * jerk * dt;
    double ticks = floor(sqrt(0.25 + 2 * change / (step * dt)) - 0.5);
    return change / ((ticks + 1) * dt) + ticks * step / 2;
}

static double usable_jerk(const struct arm_work *work, int part)
{
    return (work->model->chain.count ? JOINTED_SHARE : 1) * work->agility->jerk[part];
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
                            arm_jerk_reach(room + 1e-12, usable_jerk(work, part), work->dt));
    }
    return cut_to(work, screw_scale(work->rate, change), most);
}

double arm_jerk_horizon(const struct arm_work *work, struct screw acceleration)
{
    double jerk[] = {usable_jerk(work, LINEAR), usable_jerk(work, ANGULAR)};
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
    double most = arm_jerk_reach(greater(limit - speed, 0), jerk, dt) - vec3_dot(last, ahead);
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
    double jerk[] = {usable_jerk(work, LINEAR), usable_jerk(work, ANGULAR)};
    struct screw last = free_part(work, motion->acceleration);
    double most[] = {jerk[LINEAR] * work->dt, jerk[ANGULAR] * work->dt};
    double speed_share = work->model->chain.count ? JOINTED_SPEED_SHARE : 1;
    struct screw change = cut_to(work, screw_sub(aim, last), most);
    for (int part = 0; part < SCREW_PARTS && work->count >= 6; part++)
        change.part[part] =
            ease_first(change.part[part], last.part[part], motion->twist.part[part],
                       speed_share * work->ceilings->speed[part], jerk[part], work->dt);
    return cut_to(work, screw_add(last, free_part(work, change)), work->agility->acceleration);
}

bool arm_jerk_is_spent(const struct arm_work *work, struct screw acceleration)
{
    struct screw change =
        free_part(work, screw_sub(acceleration, work->state->motion.acceleration));
    for (int part = 0; part < SCREW_PARTS; part++)
        if (vec3_length(change.part[part]) > 0.99 * usable_jerk(work, part) * work->dt)
            return true;
    return false;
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
