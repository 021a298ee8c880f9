/*
 * Judges a motion under a jerk limit by the differences of its position alone, through changes of
 * its limits. An acceleration that a change finds outside its limit must go there at the full jerk.
 * Neither that limit nor the speed's may be left again once it has been met.
 */
#pragma once

#include "model/admittance/params.h"

struct path_limits {
    double jerk; /* INFINITY: nothing is judged but the travel */
    struct range acceleration, speed, travel;
};

struct path_judge {
    double dt, past[3]; /* positions, the newest first */
    struct path_limits now;
    struct path_limits lax; /* the loosest of those that it has not yet had time to leave */
    int age;                /* ticks since the last change */
    double jerk;            /* of the last tick */
    long easing_ticks;      /* on the way to a lowered acceleration limit */
    char complaint[160];
};

/* For a motion that rests at 0. */
struct path_judge path_judge_begin(double dt, struct path_limits limits);

/* Call before the first position that these limits have made. */
void path_judge_change(struct path_judge *judge, struct path_limits limits);

/* False, with a complaint, if this next position breaks a rule. */
bool path_judge_accepts(struct path_judge *judge, double position);
