/* "The integration step" of docs/models.md. */
#pragma once

#include "model/admittance/scalar/terms.h"

struct solution {
    double w;     /* the mean velocity of the tick, in m/s */
    double theta; /* where that lies between the old velocity and the new: 0.5 to 1 */
};

/* Solves mass (w - v) / (theta dt) + damper(w) + spring(x + theta dt w) = force. */
struct solution scalar_solve(const struct equation *equation);
