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

/* Turns an acceleration inward if easing it off would carry the velocity past its limit. */
static struct vec3 clear_of_speed_limit(struct vec3 acceleration, struct vec3 velocity,
                                        double limit, double jerk, double dt)
{
    double horizon = greater(dt, dt / 2 + vec3_length(acceleration) / (2 * EASING_SHARE * jerk));
    struct vec3 end = vec3_step(velocity, horizon, acceleration);
    return vec3_step(acceleration, (vec3_share_within(end, limit) - 1) / horizon, end);
}

/* Both parts are cut by the same shares, so that a twist that the joints can make stays one. */
struct screw arm_jerk_limited(const struct arm_work *work, struct screw last, struct screw wanted,
                              struct screw goal)
{
    const struct arm_agility *agility = work->agility;
    struct screw change = screw_sub(wanted, last), gap = screw_sub(goal, last);
    struct screw acceleration = screw_scale(work->rate, change);
    double share = 1;
    for (int part = 0; part < SCREW_PARTS; part++) {
        double room = greater(vec3_length(gap.part[part]), vec3_length(change.part[part]));
        double most =
            lesser(agility->acceleration[part], reach(room, agility->jerk[part], work->dt));
        share = lesser(share, vec3_share_within(acceleration.part[part], most + 1e-9));
    }
    acceleration = screw_scale(share, acceleration);
    bool eased = share < 1;

    struct screw before = free_part(work, work->state->motion.acceleration);
    share = 1;
    for (int part = 0; part < SCREW_PARTS; part++) {
        double jerk = agility->jerk[part];
        struct vec3 *aim = &acceleration.part[part];
        *aim = clear_of_speed_limit(*aim, last.part[part], work->ceilings->speed[part], jerk,
                                    work->dt);
        share =
            lesser(share, vec3_share_within(vec3_sub(*aim, before.part[part]), jerk * work->dt));
    }
    if (share == 1 && !eased && screw_is_zero(&wanted))
        return wanted;
    return screw_step(last, work->dt, screw_step(before, share, screw_sub(acceleration, before)));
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
