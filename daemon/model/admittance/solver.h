/* What the scalar and the lanes' versions of the integration step must agree on. */
#pragma once

#include "model/admittance/params.h"

#define MAX_ITERATIONS 60
/* Newton's method has failed to settle by then, so every second step bisects. */
#define PATIENT_ITERATIONS 8
/* The step after one this small would change only the last few bits. */
#define CONVERGED 1e-7

/* theta = 1/(1 - exp(-a)) - 1/a, with a = D dt / M. Up to here its two terms would cancel. */
#define HEAVY_DAMPING 0.25

static inline double heavy_weight(double a)
{
    return 1 / decayed_share(a) - 1 / a;
}

/* Its series, from a and a squared: doubles, or vectors of them. */
#define LIGHT_WEIGHT(a, a2)                                                                        \
    (0.5 + (a) * (1.0 / 12 +                                                                       \
                  (a2) * (-1.0 / 720 + (a2) * (1.0 / 30240 + (a2) * (-1.0 / 1209600 +              \
                                                                     (a2) * (1.0 / 47900160))))))

/* Whether the damping depends on the velocity, so that one Newton step is not enough. */
static inline bool admittance_damper_curves(const struct admittance_model *model)
{
    const struct lookup *damping = &model->tables[DAMPING_TABLE];
    const struct lookup *coefficient = &model->tables[VELOCITY_COEFFICIENT_TABLE];
    return (damping->varies && !damping->driven) || (coefficient->varies && !coefficient->driven);
}
