/*
 * A motion whose acceleration is constant within a tick, and changes by at most jerk · dt from one
 * to the next. Once it is inside its limits it stays there, whatever is asked of it. Pure
 * functions.
 */
#pragma once

#include "model/admittance/params.h"

struct jerk_limits {
    double dt, jerk;                  /* s, m/s³; both finite and above 0 */
    struct range acceleration, speed; /* m/s², m/s */
    struct range room;                /* m, from the present position to the ends of travel */
};

struct jerk_motion {
    double velocity, acceleration; /* now, and during the last tick */
};

struct jerk_step {
    struct jerk_motion motion;
    double distance; /* m */
    bool meets_jerk, meets_acceleration, meets_speed, meets_travel;
};

/* The acceleration that, eased off tick by tick, changes the velocity by just `change`. */
double jerk_reach(const struct jerk_limits *limits, double change);

/*
 * Where the quickest stop ends, if that takes it toward `side` (1 or -1) at all: in m that way from
 * here, or -INFINITY. It is exact, or too far if the motion is already braking harder than that.
 */
double jerk_stop_distance(const struct jerk_limits *limits, struct jerk_motion motion, double side);

bool jerk_can_stop(const struct jerk_limits *limits, struct jerk_motion motion);

/* One tick, at an acceleration as near to `wanted` as the limits allow. */
struct jerk_step jerk_advance(const struct jerk_limits *limits, struct jerk_motion motion,
                              double wanted);
