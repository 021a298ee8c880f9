#include "model/admittance/jerk.h"

#define LONGEST_STOP 0x1p40 /* ticks */
/* What is left of a velocity after taking all of it off, by rounding. */
#define RESIDUE 1e-12

/* Up to jerk_reach, the units are those in which dt and the jerk are 1. */

static double easing_ticks(double speed)
{
    return floor(sqrt(0.25 + 2 * speed) - 0.5);
}

static double reach(double change)
{
    double n = easing_ticks(fabs(change));
    return copysign(fabs(change) / (n + 1) + n / 2, change);
}

/* How far it goes while reach() takes the velocity to 0. */
static double easing_distance(double velocity)
{
    double n = easing_ticks(fabs(velocity));
    return copysign((n + 1) * (reach(fabs(velocity)) * (n + 1) / 2 - n * (4 * n + 5) / 12),
                    velocity);
}

/* A stop's first part: the acceleration falls by 1 a tick to -most, and stays there. */
struct braking {
    double velocity, acceleration, most;
};

struct progress {
    double distance, velocity;
};

static struct progress braked_for(struct braking from, double ticks)
{
    double ramp = clamp(floor(from.acceleration + from.most), 0, ticks), rest = ticks - ramp;
    struct progress after = {
        ramp * (from.velocity + from.acceleration * ramp / 2 - (ramp + 1) * (2 * ramp + 1) / 12),
        from.velocity + ramp * (from.acceleration - (ramp + 1) / 2)};
    if (rest == 0)
        return after;
    return (struct progress){after.distance + rest * (after.velocity - from.most * rest / 2),
                             after.velocity - from.most * rest};
}

static bool brakes_on(struct braking from, double ticks)
{
    return greater(from.acceleration - ticks - 1, -from.most) >
           reach(-braked_for(from, ticks).velocity);
}

static double stop_distance(struct braking from)
{
    if (!brakes_on(from, 0))
        return from.velocity > 0 ? easing_distance(from.velocity) : -INFINITY;
    double early = 0, late = 1;
    while (late < LONGEST_STOP && brakes_on(from, late)) {
        early = late;
        late *= 2;
    }
    while (late - early > 1) {
        double middle = (early + late) / 2;
        *(brakes_on(from, middle) ? &early : &late) = middle;
    }
    struct progress braked = braked_for(from, late);
    return braked.distance + easing_distance(braked.velocity);
}

double jerk_reach(const struct jerk_limits *limits, double change)
{
    double step = limits->jerk * limits->dt;
    return step * reach(change / (step * limits->dt));
}

static struct braking braking_toward(const struct jerk_limits *limits, struct jerk_motion motion,
                                     double side)
{
    double step = limits->jerk * limits->dt;
    double most = side > 0 ? -limits->acceleration.min : limits->acceleration.max;
    return (struct braking){side * motion.velocity / (step * limits->dt),
                            side * motion.acceleration / step, most / step};
}

static double unit_distance(const struct jerk_limits *limits)
{
    return limits->jerk * limits->dt * limits->dt * limits->dt;
}

double jerk_stop_distance(const struct jerk_limits *limits, struct jerk_motion motion, double side)
{
    return unit_distance(limits) * stop_distance(braking_toward(limits, motion, side));
}

static bool stops_within(const struct jerk_limits *limits, struct jerk_motion motion, double side,
                         double room)
{
    /* Far from the end, the top speed for more than the whole time settles it without a search. */
    struct braking from = braking_toward(limits, motion, side);
    double gaining = greater(from.acceleration, 0);
    double top = greater(from.velocity, 0) + gaining * gaining / 2;
    double ticks = gaining + 2 * sqrt(top) + top / from.most + 2;
    return unit_distance(limits) * top * ticks <= room ||
           jerk_stop_distance(limits, motion, side) <= room;
}

static bool stops_in_travel(const struct jerk_limits *limits, struct jerk_motion motion,
                            double moved)
{
    return stops_within(limits, motion, 1, limits->room.max - moved) &&
           stops_within(limits, motion, -1, moved - limits->room.min);
}

bool jerk_can_stop(const struct jerk_limits *limits, struct jerk_motion motion)
{
    return stops_in_travel(limits, motion, 0);
}

static struct jerk_step step_toward(const struct jerk_limits *limits, struct jerk_motion from,
                                    double wanted)
{
    double dt = limits->dt, step = limits->jerk * dt;
    double bounded = clamp(wanted, limits->acceleration.min, limits->acceleration.max);
    double acceleration =
        flush_tiny(clamp(bounded, from.acceleration - step, from.acceleration + step));
    double velocity = flush_tiny(from.velocity + acceleration * dt);
    if (fabs(velocity) <= RESIDUE * fabs(from.velocity))
        velocity = 0;
    return (struct jerk_step){.motion = {velocity, acceleration},
                              .distance = dt * (from.velocity + velocity) / 2,
                              .meets_jerk = fabs(bounded - from.acceleration) > step,
                              .meets_acceleration = bounded != wanted};
}

struct jerk_step jerk_advance(const struct jerk_limits *limits, struct jerk_motion motion,
                              double wanted)
{
    double allowed = clamp(wanted, jerk_reach(limits, limits->speed.min - motion.velocity),
                           jerk_reach(limits, limits->speed.max - motion.velocity));
    struct jerk_step step = step_toward(limits, motion, allowed);
    /* From outside its travel it may only move inward. */
    bool fits = step.distance <= greater(limits->room.max, 0) &&
                step.distance >= lesser(limits->room.min, 0) &&
                stops_in_travel(limits, step.motion, step.distance);
    if (!fits)
        step = step_toward(limits, motion, jerk_reach(limits, -motion.velocity));
    step.meets_speed = allowed != wanted;
    step.meets_travel = !fits;
    return step;
}
