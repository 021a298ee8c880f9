#include "model/admittance_solve.h"

#define MAX_ITERATIONS 60
/* Newton's method has failed to settle by then, so every second step bisects. */
#define PATIENT_ITERATIONS 8
/* The step after one this small would change only the last few bits. */
#define CONVERGED 1e-7

/* A force as a straight line in w, before its limit. */
struct line {
    double at_zero, slope;
};

/* theta = 1/(1 - exp(-a)) - 1/a; the series avoids subtracting two large numbers. */
static double step_weight(double a)
{
    if (a > 0.25)
        return 1 / decayed_share(a) - 1 / a;
    double a2 = a * a;
    return 0.5 + a * (1.0 / 12 +
                      a2 * (-1.0 / 720 +
                            a2 * (1.0 / 30240 + a2 * (-1.0 / 1209600 + a2 * (1.0 / 47900160)))));
}

static double line_at(struct line line, double w)
{
    return line.at_zero + line.slope * w;
}

/* A falling tangent is taken as flat, which keeps the equation's left side rising. */
ALWAYS_INLINE struct line damper_tangent(const struct damper *damper, double w)
{
    struct lookup_sample d = damper_coefficient(damper, w);
    double slope = greater(d.value + d.slope * w, 0);
    return (struct line){(d.value - slope) * w, slope};
}

/* The spring at the end of the tick, on the straight piece that mean velocity w lands on. */
ALWAYS_INLINE struct line spring_at_end(const struct step_problem *problem, double w, int *segment)
{
    const struct spring *spring = &problem->spring;
    double travel = problem->dt * problem->follow;
    struct lookup_sample push =
        spring_push_back(spring, problem->position + travel * (w + problem->jog));
    *segment = push.segment;
    return (struct line){spring->stiffness * problem->deflection + spring->bias + push.value -
                             push.slope * travel * w,
                         spring->stiffness * problem->dt + push.slope * travel};
}

/* For a rising h: if y passes its limit at the root of h + y, it sits on that limit at the root. */
static double root_with_damper(struct line rest, struct line damper, double limit)
{
    double w = -(rest.at_zero + damper.at_zero) / (rest.slope + damper.slope);
    double force = line_at(damper, w);
    return fabs(force) <= limit ? w : -(rest.at_zero + copysign(limit, force)) / rest.slope;
}

static double root_of_lines(const struct step_problem *problem, struct line inertia,
                            struct line damper, struct line spring)
{
    struct line both = {inertia.at_zero + spring.at_zero, inertia.slope + spring.slope};
    double w = root_with_damper(both, damper, problem->damper.limit);
    double force = line_at(spring, w);
    if (fabs(force) <= problem->spring.limit)
        return w;
    inertia.at_zero += copysign(problem->spring.limit, force);
    return root_with_damper(inertia, damper, problem->damper.limit);
}

/*
 * Newton's method inside a bracket. With straight lines its first step is the answer.
 * `spring` NULL means the true, kinked spring at the end of the tick.
 */
static double find_root(const struct step_problem *problem, double theta, struct line damper,
                        const struct line *spring)
{
    double rate = problem->mass / (theta * problem->dt);
    struct line inertia = {-rate * problem->velocity - problem->force, rate};
    bool damper_curves = problem->damper.table || problem->damper.coefficient;
    double w = problem->velocity, low = -INFINITY, high = INFINITY;

    for (int i = 0; i < MAX_ITERATIONS; i++) {
        int segment;
        double next = root_of_lines(problem, inertia, damper,
                                    spring ? *spring : spring_at_end(problem, w, &segment));
        if ((spring && !damper_curves) || fabs(next - w) <= CONVERGED * fabs(next))
            return next;

        /* The tangents meet the true forces at w, so the root lies on the side where next does. */
        *(next > w ? &low : &high) = w;
        bool stalled = i >= PATIENT_ITERATIONS && i % 2 && high - low < INFINITY;
        w = next > low && next < high && !stalled ? next : (low + high) / 2;
        if (damper_curves)
            damper = damper_tangent(&problem->damper, w);
    }
    return w;
}

static int saturation(double force, double limit)
{
    return (force > limit) - (force < -limit);
}

static double solve_with_weight(const struct step_problem *problem, double theta,
                                struct line damper)
{
    struct lookup_sample push = spring_push_back(&problem->spring, problem->position);
    double reach = theta * problem->dt, push_slope = push.slope * reach * problem->follow;
    double start_force =
        problem->spring.stiffness * problem->deflection + problem->spring.bias + push.value;
    struct line spring = {start_force + push_slope * problem->jog,
                          problem->spring.stiffness * reach + push_slope};

    double w = find_root(problem, theta, damper, &spring);
    if (problem->spring.stiffness == 0 && !problem->spring.push_back)
        return w;

    /* Across a kink the mid-step force pumps energy in; the force at the step's end cannot. */
    int end_segment;
    double end_force = line_at(spring_at_end(problem, w, &end_segment), w);
    int start_zone = saturation(start_force, problem->spring.limit);
    bool kinked = start_zone != saturation(end_force, problem->spring.limit) ||
                  (start_zone == 0 && push.segment != end_segment);
    return kinked ? find_root(problem, theta, damper, NULL) : w;
}

struct step_solution admittance_solve(const struct step_problem *problem)
{
    double v = problem->velocity, per_damping = problem->dt / problem->mass;
    struct line damper = damper_tangent(&problem->damper, v);
    double theta = step_weight(damper.slope * per_damping);
    double w = solve_with_weight(problem, theta, damper);

    /* A step into much steeper damping would ring with a weight chosen for the shallow part. */
    if (problem->damper.table || problem->damper.coefficient) {
        double steepest = damper_tangent(&problem->damper, w).slope;
        if (steepest > 2 * damper.slope) {
            theta = step_weight(steepest * per_damping);
            w = solve_with_weight(problem, theta, damper);
        }
    }
    return (struct step_solution){w, theta};
}
