/*
 * A table: straight lines between its points, flat outside them, in the units of whoever holds it.
 * Nothing here allocates, and any thread may read a table once it has been prepared.
 */
#pragma once

#include <float.h>

#include "model/numeric.h"
#include "schema/param.h"

/* As the user writes it. */
struct table_params {
    struct numbers x, y;
    int point_count; /* UNSET: all of them */
    double gain;
    bool symmetric;
    char input[PATH_SIZE];
};

extern const struct param table_rows[];

#define TABLE_ROW(name, owner, member, more_flags)                                                 \
    ROW(name, GROUP, owner, member), .members = table_rows, .flags = TABLE | (more_flags)

/* The points in use. */
static inline int table_length(const struct table_params *params)
{
    return params->point_count == UNSET ? params->y.count : params->point_count;
}

/* Ready for the tick. A table with no points is 0 everywhere. */
struct lookup {
    int count;
    bool symmetric;
    bool driven; /* by another signal than its usual one */
    bool varies;
    struct lookup_point {
        double x, y, slope; /* of the line that starts here; 0 for the last point */
    } points[MAX_POINTS];
};

/* The parameters must be valid: enough points, x rising. */
void lookup_prepare(struct lookup *lookup, const struct table_params *params);

bool lookup_equals(const struct lookup *a, const struct lookup *b);

/* The least and the greatest value. */
void lookup_range(const struct lookup *lookup, double *least, double *most);

/* One straight piece: y + slope * (x - from), for x from `from` up to, but not at, `to`. */
struct lookup_piece {
    double from, to, y, slope;
};

/* Not from minus infinity, which a slope of 0 would not cancel. */
static inline struct lookup_piece lookup_flat_piece(double y, double to)
{
    return (struct lookup_piece){-DBL_MAX, to, y, 0};
}

/* `x` is the input, or its magnitude for a symmetric table. */
struct lookup_piece lookup_piece_at(const struct lookup *lookup, double x);

static inline double lookup_at(const struct lookup *lookup, double input)
{
    if (!lookup->varies)
        return lookup->points[0].y;
    double x = lookup->symmetric ? fabs(input) : input;
    struct lookup_piece piece = lookup_piece_at(lookup, x);
    return piece.slope == 0 ? piece.y : piece.y + piece.slope * (x - piece.from);
}
