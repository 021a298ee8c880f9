/*
 * One tick's search for the joint velocities, x. With no URDF, x is the twist itself. Private to
 * this folder.
 */
#pragma once

#include "model/arm/walls.h"

/* Finds the x that minimises |J·x - twist|², weighed by the virtual mass. */
struct follower {
    struct arm_work *work;
    const struct arm_motion *motion;
    int count;
    struct screw inertia;
    struct screw weighted[MAX_JOINTS]; /* W·J */
    struct symmetric metric;           /* Jᵀ·W·J, with the joints' own damping */
    struct screw correction;           /* added to a twist so that the tool really makes it */
    double course[MAX_JOINTS];         /* the velocities that would merely keep the tool's twist */
    struct arm_walls walls;
    struct polytope bounds;
    struct contacts contacts;
};

/* All but the walls and the bounds. `dexterity` is NULL with no URDF. */
void follower_prepare(struct follower *follower, struct arm_work *work, const struct arm_wish *wish,
                      const struct dexterity *dexterity);

/* Slides along the walls; a stop slows down for them instead, and so stays straight. */
void follower_keep_walls(struct follower *follower, double *x);

/* All velocities by one share, which keeps the direction. */
void follower_limit_speeds(struct follower *follower, double *x);

static inline void follower_solve(const struct follower *follower, struct screw twist, double *x)
{
    for (int i = 0; i < follower->count; i++)
        x[i] = screw_dot(&follower->weighted[i], &twist);
    symmetric_solve(&follower->metric, x);
}

static inline struct screw follower_twist(const struct follower *follower, const double *x)
{
    return screw_sub(jacobian_times(follower->motion->kinematics.jacobian, follower->count, x),
                     follower->motion->curvature);
}

/* Twice the kinetic energy of the virtual mass, in the free directions. */
static inline double follower_energy(const struct follower *follower, struct screw twist)
{
    twist = to_frame(follower->motion, free_part(follower->work, twist));
    struct screw momentum = screw_times(follower->inertia, twist);
    return screw_dot(&momentum, &twist);
}

static inline void follower_scale(const struct follower *follower, double share, double *x)
{
    for (int i = 0; i < follower->count; i++)
        x[i] *= share;
}

static inline bool follower_stands(const struct follower *follower, const double *x)
{
    for (int i = 0; i < follower->count; i++)
        if (x[i] != 0)
            return false;
    return true;
}

/* How much of the last velocities there is in these; 0 from rest. */
static inline double follower_growth(const struct follower *follower, const double *x)
{
    const double *last = follower->motion->velocity;
    double along = 0, square = 0;
    for (int i = 0; i < follower->count; i++) {
        along += x[i] * last[i];
        square += last[i] * last[i];
    }
    return square > TINY ? along / square : 0;
}
