#include "model/spatial/trig.h"

/* For 0 to 1: the angle is halved twice, after which the series is short. */
static double arc_tangent_of_slope(double slope)
{
    for (int halving = 0; halving < 2; halving++)
        slope /= 1 + sqrt(1 + slope * slope);
    static const double terms[] = {1 / 21., 1 / 19., 1 / 17., 1 / 15., 1 / 13., 1 / 11.,
                                   1 / 9.,  1 / 7.,  1 / 5.,  1 / 3.,  1};
    double sum = 0;
    for (size_t i = 0; i < sizeof terms / sizeof *terms; i++)
        sum = terms[i] - slope * slope * sum;
    return 4 * slope * sum;
}

double arc_tangent(double y, double x)
{
    double rise = fabs(y), run = fabs(x);
    if (rise == 0 && run == 0)
        return 0;
    double angle =
        rise > run ? M_PI_2 - arc_tangent_of_slope(run / rise) : arc_tangent_of_slope(rise / run);
    return copysign(x < 0 ? M_PI - angle : angle, y);
}
