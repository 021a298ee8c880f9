#include "model/arm/jerk.h"

/* The acceleration eases off at this share of the limit, which leaves room to steer. */
#define EASING_SHARE 0.88
/* In s and in ticks. */
#define SHORTEST_LEAD 0.01
#define FEWEST_LEAD_TICKS 2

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

double arm_jerk_delay(const struct arm_work *work)
{
    const struct arm_motion *motion = &work->state->motion;
    double delay = 0;
    for (int part = 0; part < SCREW_PARTS; part++) {
        struct vec3 velocity = motion->twist.part[part];
        double speed = vec3_length(velocity), jerk = EASING_SHARE * work->agility->jerk[part];
        double gaining =
            speed > 0 ? greater(vec3_dot(motion->acceleration.part[part], velocity), 0) / speed : 0;
        delay = greater(delay, 2 * (sqrt(speed / jerk) + gaining / jerk));
    }
    return delay;
}

static double easing_time(const struct arm_work *work)
{
    const struct screw *acceleration = &work->state->motion.acceleration;
    return greater(vec3_length(acceleration->linear) / work->agility->jerk[LINEAR],
                   vec3_length(acceleration->angular) / work->agility->jerk[ANGULAR]);
}

static double shortest_lead(const struct arm_work *work)
{
    return greater(SHORTEST_LEAD, FEWEST_LEAD_TICKS * work->dt);
}

/* A halt of T seconds goes T/2·(v + a·T/6), so the lead is a sixth of about what one takes. */
double arm_jerk_lead_time(const struct arm_work *work, double stop_time)
{
    double time = 1.5 * stop_time;
    for (int part = 0; part < SCREW_PARTS; part++)
        time = greater(time, sqrt(7.5 * vec3_length(work->state->motion.twist.part[part]) /
                                  work->agility->jerk[part]));
    return greater((time + 4 * easing_time(work)) / 6, shortest_lead(work));
}

double arm_jerk_lock_time(const struct arm_work *work)
{
    return shortest_lead(work) + easing_time(work) / 2;
}
