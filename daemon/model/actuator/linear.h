/*
 * Where no limit acts, every Runge-Kutta stage of a sample is a linear function of the motion at
 * its start, with the position counted from the demand. So the limits can be ruled out beforehand,
 * and the whole sample is one 2x2 step.
 */
#pragma once

#include <math.h>

struct actuator_motion {
    double position, velocity;
};

struct actuator_matrix {
    struct actuator_motion per_position, per_velocity;
};

struct actuator_linear {
    struct actuator_matrix change;         /* over the whole sample */
    struct actuator_matrix middle, spread; /* every stage's matrix lies within middle +- spread */
    struct actuator_motion rounding;       /* what it can add to a stage, for each m of demand */
};

/* For dv/dt = -stiffness x - damping v. It takes as long as two samples. */
struct actuator_linear actuator_linear_of(double stiffness, double damping, double substep,
                                          int substeps);

static inline struct actuator_motion actuator_product(const struct actuator_matrix *matrix,
                                                      double position, double velocity)
{
    return (struct actuator_motion){
        matrix->per_position.position * position + matrix->per_velocity.position * velocity,
        matrix->per_position.velocity * position + matrix->per_velocity.velocity * velocity,
    };
}
