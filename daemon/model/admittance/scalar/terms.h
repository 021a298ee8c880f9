/* The terms of one axis's equation of motion in one tick. Units are those of docs/models.md. */
#pragma once

#include "model/admittance/job.h"

/* A function's value, and its slope there. */
struct tangent {
    double value, slope;
};

/* The push-back from both ends of travel: positive near the upper one, since it is subtracted. */
struct push_back {
    double value, slope;
    double upper_piece, lower_piece; /* each is equal for two positions on one straight piece */
};

/* mass dv/dt = force - damper - spring. It lives on the stack, for the length of a tick. */
struct equation {
    const struct admittance_job *job;
    struct admittance_gains gains; /* the model's, or where their glide has got to */
    double dt;
    double x, v, deflection, jog; /* as the tick begins */
    double mass;                  /* (1 - massCorrection) M */
    double force;                 /* F, with the mass-correction term */
    /* D(v) = extra + scale * lowpass(factor * table(v)) * V(v), the low-pass being at `base`. */
    struct {
        double extra, scale, base, share, factor;
    } damper;
    /* stiffness * deflection + bias + push-back. The stiffness is 0 while it is not connected. */
    struct {
        double stiffness, bias;
    } spring;
};

/* A table at its usual input, unless another signal drives it. */
struct tangent scalar_table(const struct admittance_job *job, enum admittance_table which,
                            double input);

/* V, at a velocity. */
struct tangent scalar_velocity_coefficient(const struct admittance_job *job, double v);

/* What the damping table's low-pass gives in this tick if the velocity is `v`. */
double scalar_filtered_damping(const struct equation *equation, double v);

/* D, at a velocity. */
struct tangent scalar_damping(const struct equation *equation, double v);

struct push_back scalar_push_back(const struct admittance_job *job, double x);

/* The spring's force as the tick begins, before its limit. */
double scalar_spring_at_start(const struct equation *equation);

/* The velocity limits at a position, after the taper. */
struct range scalar_tapered_velocity(const struct equation *equation, double x);
