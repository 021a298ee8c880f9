/* A table: straight lines between its points, flat outside them. */
#pragma once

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

struct lookup_sample {
    double value, slope;
    int segment; /* equal for two inputs on the same straight piece */
};

/* The parameters must be valid: enough points, x rising. */
void lookup_prepare(struct lookup *lookup, const struct table_params *params);

/* The least and the greatest value. */
void lookup_range(const struct lookup *lookup, double *least, double *most);

static inline struct lookup_sample lookup_sample(const struct lookup *lookup, double input)
{
    const struct lookup_point *point = lookup->points;
    double x = lookup->symmetric ? fabs(input) : input;
    if (!lookup->varies || x < point->x)
        return (struct lookup_sample){point->y, 0, -1};

    for (int left = lookup->count; left > 1;) {
        int half = left / 2;
        point += point[half].x <= x ? half : 0;
        left -= half;
    }
    return (struct lookup_sample){point->y + point->slope * (x - point->x),
                                  x == input ? point->slope : -point->slope,
                                  (int)(point - lookup->points)};
}

static inline double lookup_at(const struct lookup *lookup, double input)
{
    return lookup_sample(lookup, input).value;
}
