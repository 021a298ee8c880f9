#include "support/path_judge.h"

#include <stdio.h>

#include "model/numeric.h"

#define ROUNDING 1e-14 /* m */

struct path_judge path_judge_begin(double dt, struct path_limits limits)
{
    return (struct path_judge){.dt = dt, .now = limits, .lax = limits};
}

static struct range hull(struct range a, struct range b)
{
    return (struct range){lesser(a.min, b.min), greater(a.max, b.max)};
}

void path_judge_change(struct path_judge *judge, struct path_limits limits)
{
    struct path_limits *lax = &judge->lax;
    if (isinf(judge->now.jerk))
        lax->acceleration = (struct range){-INFINITY, INFINITY};
    *lax = (struct path_limits){greater(lax->jerk, limits.jerk),
                                hull(lax->acceleration, limits.acceleration),
                                hull(lax->speed, limits.speed), limits.travel};
    judge->now = limits;
    judge->age = 0;
}

/* A difference of this order. */
static bool is_within(const struct path_judge *judge, int order, double value, struct range range)
{
    double rounding = order ? ROUNDING / pow(judge->dt, order) + 1e-9 * fabs(value) : 0;
    return value >= range.min - rounding && value <= range.max + rounding;
}

static bool demand(struct path_judge *judge, const char *what, int order, double value,
                   struct range range)
{
    if (is_within(judge, order, value, range))
        return true;
    snprintf(judge->complaint, sizeof judge->complaint, "the %s is %.12g, outside %.12g to %.12g",
             what, value, range.min, range.max);
    return false;
}

/*
 * A second difference is the mean of two ticks' accelerations. If it is past the limit, so was the
 * earlier of them, which must then have come straight from further out.
 */
static bool eases_at_full_jerk(struct path_judge *judge, double acceleration)
{
    if (judge->age < 2 || is_within(judge, 2, acceleration, judge->now.acceleration))
        return true;
    double full = -copysign(judge->now.jerk, acceleration);
    judge->easing_ticks++;
    return demand(judge, "jerk toward a lowered acceleration limit", 3, judge->jerk,
                  (struct range){full, full});
}

static void tighten(struct path_judge *judge, double speed, double acceleration)
{
    struct path_limits *lax = &judge->lax, *now = &judge->now;
    if (judge->age < 1)
        return;
    lax->jerk = now->jerk;
    if (speed <= now->speed.max && acceleration <= 0)
        lax->speed.max = now->speed.max;
    if (speed >= now->speed.min && acceleration >= 0)
        lax->speed.min = now->speed.min;
    if (judge->age >= 2 && is_within(judge, 2, acceleration, now->acceleration))
        lax->acceleration = now->acceleration;
}

bool path_judge_accepts(struct path_judge *judge, double position)
{
    double *past = judge->past, dt = judge->dt;
    double first = position - past[0], second = first - (past[0] - past[1]);
    double third = second - (past[0] - 2 * past[1] + past[2]);
    double speed = first / dt, acceleration = second / (dt * dt), jerk = third / (dt * dt * dt);
    const struct path_limits *lax = &judge->lax;
    bool ok = demand(judge, "position", 0, position,
                     hull(judge->now.travel, (struct range){past[0], past[0]})) &&
              (isinf(judge->now.jerk) ||
               (demand(judge, "velocity", 1, speed, lax->speed) &&
                demand(judge, "acceleration", 2, acceleration, lax->acceleration) &&
                demand(judge, "jerk", 3, jerk, (struct range){-lax->jerk, lax->jerk}) &&
                eases_at_full_jerk(judge, acceleration)));
    tighten(judge, speed, acceleration);
    judge->age++;
    judge->jerk = jerk;
    past[2] = past[1];
    past[1] = past[0];
    past[0] = position;
    return ok;
}
