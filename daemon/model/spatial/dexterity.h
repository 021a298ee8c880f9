/*
 * How far a chain is from a singularity.
 *
 * The measure is 1/sqrt(Σ 1/σ²) over the Jacobian's singular values. It is never above the least
 * of them, and close to it near a singularity. Unlike that one it stays smooth where two cross, as
 * with a stretched elbow and a straight wrist at once, and it needs no iteration.
 */
#pragma once

#include "model/spatial/symmetric.h"

struct dexterity {
    double value; /* m; about 1e-6 at a singularity */
    /* Private. */
    int count;
    double lever;
    struct screw scaled[MAX_JOINTS];
    struct symmetric gram;
};

/* `lever`, in m, makes the rotation rows comparable with the translation rows. */
void dexterity_measure(struct dexterity *dexterity, const struct screw *jacobian, int count,
                       double lever);

/* The value's derivative by each joint's position. */
void dexterity_gradient(const struct dexterity *dexterity, const struct screw *jacobian,
                        double *gradient);

/* For more than six joints: adds weight·|the part of x that leaves the tip still|² to xᵀ·cost·x. */
void dexterity_add_self_motion(const struct dexterity *dexterity, double weight,
                               struct symmetric *cost);
