/* Carries the setpoint through one tick, inside its acceleration, velocity and position limits. */
#pragma once

#include <stdint.h>

#include "model/admittance_params.h"

/* Positions are in the coordinates of the published setpoint, so the offset moves them all. */
struct admittance_motion {
    double position;
    double velocity; /* of the virtual mass, without the jog */
    double jog;      /* as far as the limits have let it through */
    double setpoint_velocity;
    double anchor;
    double offset_taken; /* how much of the offset input has been dealt with */
    double offset_cut;   /* the part of that which a position limit kept out */
    double offset_rate;
};

/* What the model would do with no limits. */
struct motion_wish {
    double velocity;      /* at the end of the tick */
    double mean_velocity; /* over the tick */
    double theta;         /* where the mean lies between the old and the new velocity */
    double jog, offset;
    struct range offset_rate;
    double jog_excess_kept; /* the share of it that outlasts this tick, under a lowered limit */
};

/* The velocity limits at this position, after the taper. */
struct range motion_velocity_range(const struct admittance_model *model,
                                   struct admittance_bookmarks *marks, struct range limits,
                                   double position, double taper_input);

/* Both return warning bits. */
uint32_t motion_advance(struct admittance_motion *motion, const struct admittance_model *model,
                        struct range velocity, const struct motion_wish *wish);

/* The position is held while the velocity setpoint is pinned. */
uint32_t motion_pin(struct admittance_motion *motion, struct range velocity, double pinned);
