#include "model/lookup.h"

#define OWNER struct table_params

const struct param table_rows[] = {
    {ROW("x", NUMBERS, OWNER, x), ANY_VALUE,
     .help = "The inputs of up to 64 points, strictly rising; not needed for one point"},
    {ROW("y", NUMBERS, OWNER, y), ANY_VALUE, .help = "The values at those inputs"},
    {ROW("numPoints", INTEGER, OWNER, point_count), RANGE(0, MAX_POINTS),
     .help = "Use only the first so many points"},
    {ROW("gain", NUMBER, OWNER, gain), .fallback = "1", ANY_VALUE, .help = "Scales every y"},
    {ROW("symmetric", BOOL, OWNER, symmetric), .fallback = "false",
     .help = "Look up the magnitude of the input"},
    {TEXT_ROW("input", OWNER, input), .flags = RESTART,
     .help = "The path of a signal that drives the table in place of its usual input"},
    {0},
};

void lookup_prepare(struct lookup *lookup, const struct table_params *params)
{
    *lookup = (struct lookup){
        .count = table_length(params), .symmetric = params->symmetric, .driven = params->input[0]};
    for (int i = 0; i < lookup->count; i++) {
        struct lookup_point *point = &lookup->points[i];
        *point =
            (struct lookup_point){params->x.at[i], flush_tiny(params->gain * params->y.at[i]), 0};
        if (i > 0) {
            point[-1].slope = (point->y - point[-1].y) / (point->x - point[-1].x);
            lookup->varies |= point->y != point[-1].y;
        }
    }
}

struct lookup_piece lookup_piece_at(const struct lookup *lookup, double x)
{
    const struct lookup_point *point = lookup->points, *end = point + lookup->count;
    if (!lookup->varies || x < point->x)
        return lookup_flat_piece(point->y, lookup->varies ? point->x : INFINITY);

    for (int left = lookup->count; left > 1;) {
        int half = left / 2;
        point += point[half].x <= x ? half : 0;
        left -= half;
    }
    return (struct lookup_piece){point->x, point + 1 < end ? point[1].x : INFINITY, point->y,
                                 point->slope};
}

bool lookup_equals(const struct lookup *a, const struct lookup *b)
{
    bool equal = a->count == b->count && a->symmetric == b->symmetric;
    for (int i = 0; equal && i < a->count; i++)
        equal = a->points[i].x == b->points[i].x && a->points[i].y == b->points[i].y;
    return equal;
}

void lookup_range(const struct lookup *lookup, double *least, double *most)
{
    *least = *most = lookup->points[0].y;
    for (int i = 1; i < lookup->count; i++) {
        *least = lesser(*least, lookup->points[i].y);
        *most = greater(*most, lookup->points[i].y);
    }
}
