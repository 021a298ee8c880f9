#include "model/arm/slowing.h"

#include "schema/warning.h"

/* With no jerk limit to ease it, full speed is given up in no less than this many seconds. */
#define SHORTEST_SLOWING 0.05
/* A wish at a flatter slope than this slides along a way that is shut, or noise would stop it. */
#define GRAZING_SLOPE 0.02
/* What the solver's own damping may add to a direction, as a share of the whole speed. */
#define SOLVER_SLOPE 1e-3

void arm_find_slow_limits(struct arm_work *work)
{
    const struct screw *slow = work->inputs->slow;
    work->slows = !screw_is_zero(&slow[0]) || !screw_is_zero(&slow[1]);
    if (!work->slows)
        return;
    struct screw last = to_frame(&work->state->motion, work->state->motion.twist);
    for (int way = 0; way < 2; way++) {
        for (int i = 0; i < 6; i++) {
            double full = lesser(work->ceilings->speed[i / 3], LARGEST);
            double limit = (1 - slow[way].at[i]) * full;
            if (work->agility->jerk[i / 3] == INFINITY)
                limit = greater(limit, (way ? -last.at[i] : last.at[i]) -
                                           full * work->dt / SHORTEST_SLOWING);
            work->slow_limits[way].at[i] =
                slow[way].at[i] > 0 && work->free.at[i] != 0 ? limit : INFINITY;
        }
    }
}

/* A slope of the whole motion, as a speed in one of its parts. */
static double speed_at_slope(struct screw twist, int part, double slope)
{
    double whole = vec3_length(twist.linear) + TURN_LEVER * vec3_length(twist.angular);
    return slope * (part == LINEAR ? whole : whole / TURN_LEVER);
}

struct screw arm_slowed(struct arm_work *work, struct screw twist)
{
    struct screw slowed = to_frame(&work->state->motion, twist);
    double shares[SCREW_PARTS] = {1, 1};
    for (int i = 0; i < 6; i++) {
        double speed = fabs(slowed.at[i]), limit = work->slow_limits[slowed.at[i] < 0].at[i];
        if (speed <= limit)
            continue;
        work->warnings |= WARNING(VELOCITY_LIMIT);
        if (speed < speed_at_slope(twist, i / 3, GRAZING_SLOPE))
            slowed.at[i] = copysign(limit, slowed.at[i]);
        else
            shares[i / 3] = lesser(shares[i / 3], limit / speed);
    }
    return from_frame(&work->state->motion, screw_of(vec3_scale(shares[LINEAR], slowed.linear),
                                                     vec3_scale(shares[ANGULAR], slowed.angular)));
}

double arm_slow_share(const struct arm_work *work, struct screw twist)
{
    double share = 1;
    twist = to_frame(&work->state->motion, twist);
    for (int i = 0; i < 6; i++) {
        double speed = fabs(twist.at[i]), limit = work->slow_limits[twist.at[i] < 0].at[i];
        if (speed > limit && speed > speed_at_slope(twist, i / 3, SOLVER_SLOPE))
            share = lesser(share, limit / speed);
    }
    return share;
}
