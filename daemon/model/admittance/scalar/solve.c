#include "model/admittance/scalar/solve.h"

#include "model/admittance/solver.h"

/* A force as a straight line in w, before its limit. */
struct line {
    double at_zero, slope;
};

static double line_at(struct line line, double w)
{
    return line.at_zero + line.slope * w;
}

/* theta, for a = D dt / M. */
static double weight(double a)
{
    return a > HEAVY_DAMPING ? heavy_weight(a) : LIGHT_WEIGHT(a, a * a);
}

/* A falling tangent is taken as flat, which keeps the equation's left side rising. */
static struct line damper_near(const struct equation *equation, double w)
{
    struct tangent D = scalar_damping(equation, w);
    double slope = greater(D.value + D.slope * w, 0);
    return (struct line){(D.value - slope) * w, slope};
}

static struct push_back push_back_at_end(const struct equation *equation, double w)
{
    return scalar_push_back(equation->job, equation->x + equation->dt * (w + equation->jog));
}

/* spring(x + theta dt w), along the straight piece on which the tick begins. */
static struct line spring_midway(const struct equation *equation, double theta)
{
    double reach = theta * equation->dt;
    double push_slope = scalar_push_back(equation->job, equation->x).slope * reach;
    return (struct line){scalar_spring_at_start(equation) + push_slope * equation->jog,
                         equation->spring.stiffness * reach + push_slope};
}

/* spring(x + dt w), along the straight piece on which this w ends the tick. */
static struct line spring_at_end(const struct equation *equation, double w)
{
    double K = equation->spring.stiffness, dt = equation->dt;
    struct push_back push = push_back_at_end(equation, w);
    return (struct line){K * equation->deflection + equation->spring.bias + push.value -
                             push.slope * dt * w,
                         K * dt + push.slope * dt};
}

/* All the lines rise, so a force that passes its limit at the free root sits on it at the true. */
static double root_with_damper(struct line rest, struct line damper, double limit)
{
    double w = -(rest.at_zero + damper.at_zero) / (rest.slope + damper.slope);
    double force = line_at(damper, w);
    return fabs(force) <= limit ? w : -(rest.at_zero + copysign(limit, force)) / rest.slope;
}

/* The w at which inertia + clamp(damper) + clamp(spring) = 0. */
static double root_of_lines(const struct admittance_gains *gains, struct line inertia,
                            struct line damper, struct line spring)
{
    struct line both = {inertia.at_zero + spring.at_zero, inertia.slope + spring.slope};
    double w = root_with_damper(both, damper, gains->damper_limit);
    double force = line_at(spring, w);
    if (fabs(force) <= gains->spring_limit)
        return w;
    inertia.at_zero += copysign(gains->spring_limit, force);
    return root_with_damper(inertia, damper, gains->damper_limit);
}

enum spring_point {
    MIDWAY,
    AT_END,
};

/* Newton's method inside a bracket. With straight lines its first step is the answer. */
static double find_root(const struct equation *equation, double theta, enum spring_point point)
{
    double rate = equation->mass / (theta * equation->dt), w = equation->v;
    struct line inertia = {-rate * equation->v - equation->force, rate};
    bool straight = point == MIDWAY && !admittance_damper_curves(equation->job->model);
    struct range bracket = {-INFINITY, INFINITY};

    for (int i = 0; i < MAX_ITERATIONS; i++) {
        double last = w;
        struct line spring =
            point == MIDWAY ? spring_midway(equation, theta) : spring_at_end(equation, last);
        w = root_of_lines(&equation->gains, inertia, damper_near(equation, last), spring);
        if (straight || fabs(w - last) <= CONVERGED * fabs(w))
            break;

        if (w > last)
            bracket.min = last;
        else
            bracket.max = last;
        bool inside = w > bracket.min && w < bracket.max;
        bool slow = i >= PATIENT_ITERATIONS && i % 2 && bracket.max - bracket.min < INFINITY;
        if (!inside || slow)
            w = (bracket.min + bracket.max) / 2;
    }
    return w;
}

/* Whether the spring meets or leaves its limit in this tick, or the push-back a breakpoint. */
static bool crosses_kink(const struct equation *equation, double w)
{
    double limit = equation->gains.spring_limit;
    double start = scalar_spring_at_start(equation), end = line_at(spring_at_end(equation, w), w);
    if ((start > limit) != (end > limit) || (start < -limit) != (end < -limit))
        return true;
    struct push_back first = scalar_push_back(equation->job, equation->x);
    struct push_back last = push_back_at_end(equation, w);
    return !(fabs(start) > limit) &&
           (first.upper_piece != last.upper_piece || first.lower_piece != last.lower_piece);
}

static struct solution solve_for_damping(const struct equation *equation, double damping)
{
    double theta = weight(damping * (equation->dt / equation->mass));
    double w = find_root(equation, theta, MIDWAY);
    /* Across a kink the mid-step force pumps energy in; the force at the step's end cannot. */
    if (crosses_kink(equation, w))
        w = find_root(equation, theta, AT_END);
    return (struct solution){w, theta};
}

struct solution scalar_solve(const struct equation *equation)
{
    double damping = damper_near(equation, equation->v).slope;
    struct solution solution = solve_for_damping(equation, damping);
    /* A step into much steeper damping would ring with a weight chosen for the shallow part. */
    double reached = damper_near(equation, solution.w).slope;
    return reached > 2 * damping ? solve_for_damping(equation, reached) : solution;
}
