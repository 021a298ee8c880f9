/* The point nearest to a given one that keeps a set of linear bounds. */
#pragma once

#include "model/spatial/symmetric.h"

#define MAX_FACES 20

/* low ≤ x ≤ high, and normal·x ≤ bound for each face. */
struct polytope {
    double low[MAX_JOINTS], high[MAX_JOINTS];
    int face_count;
    struct face {
        double normal[MAX_JOINTS], bound;
    } faces[MAX_FACES];
};

/* One bit for each bound that the nearest point rests on. */
struct contacts {
    unsigned coordinates, faces;
};

/*
 * Moves x to the nearest point within, where a step d has the length dᵀ·metric·d and the metric is
 * factored. The work is bounded. False if there is no such point or the work ran out, and x is
 * then of no use.
 */
bool polytope_project(const struct polytope *polytope, const struct symmetric *metric, double *x,
                      struct contacts *contacts);
