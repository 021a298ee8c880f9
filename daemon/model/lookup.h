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

/*
 * A copy of the straight piece that a table was last read on. The next input mostly lies on it too,
 * which saves the search. It never changes a result. All zero is none: clear it with a new table.
 */
struct bookmark {
    double from, to;
    struct lookup_point line;
    int segment;
    bool symmetric;
};

/* Moves the bookmark to the piece that holds `input`, and reads it. */
struct lookup_sample lookup_search(const struct lookup *lookup, struct bookmark *mark,
                                   double input);

static inline struct lookup_sample bookmark_read(const struct bookmark *mark, double input,
                                                 double x)
{
    return (struct lookup_sample){mark->line.y + mark->line.slope * (x - mark->line.x),
                                  x == input ? mark->line.slope : -mark->line.slope, mark->segment};
}

static inline struct lookup_sample lookup_sample(const struct lookup *lookup, struct bookmark *mark,
                                                 double input)
{
    double x = mark->symmetric ? fabs(input) : input;
    return x >= mark->from && x < mark->to ? bookmark_read(mark, input, x)
                                           : lookup_search(lookup, mark, input);
}

static inline double lookup_at(const struct lookup *lookup, double input)
{
    struct bookmark unused;
    return lookup->varies ? lookup_search(lookup, &unused, input).value : lookup->points[0].y;
}
