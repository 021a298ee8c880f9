/*
 * The implicit step. With w the mean velocity of the tick and theta its weight, it solves
 *
 *     M (w - v) / (theta dt) + damper(w) + spring(x + theta dt w) = F
 *
 * which is exact for a mass and a damper, and stable for any mass, damping and stiffness.
 */
#pragma once

#include "model/admittance/lanes/forces.h"
#include "model/admittance/solver.h"

/* A force as a straight line in w, before its limit. */
struct line {
    vector at_zero, slope;
};

struct step_solution {
    vector mean_velocity, theta;
};

RARE_FUNCTION vector heavy_step_weight(vector a, mask lanes, vector theta)
{
    FOR_EACH_LANE (lane, lanes)
        theta[lane] = heavy_weight(a[lane]);
    return theta;
}

VECTOR_FUNCTION vector step_weight(vector a, mask lanes)
{
    vector theta = LIGHT_WEIGHT(a, a * a);
    mask heavy = lanes & (a > HEAVY_DAMPING);
    return rarely_any(heavy) ? heavy_step_weight(a, heavy, theta) : theta;
}

VECTOR_FUNCTION vector line_at(struct line line, vector w)
{
    return line.at_zero + line.slope * w;
}

/* A falling tangent is taken as flat, which keeps the equation's left side rising. */
VECTOR_FUNCTION struct line damper_tangent(const struct damper *damper,
                                           struct velocity_tables tables, vector w)
{
    struct sample d = damper_coefficient(damper, tables);
    vector slope = max_of(d.value + d.slope * w, 0);
    return (struct line){(d.value - slope) * w, slope};
}

VECTOR_FUNCTION struct push_back push_back_at_end(const struct step_problem *problem, vector w)
{
    return push_back_from_ends(problem->bank, problem->position + problem->dt * (w + problem->jog));
}

/* The spring at the end of the tick, on the straight piece that mean velocity w lands on. */
VECTOR_FUNCTION struct line spring_at_end(const struct step_problem *problem, vector w,
                                          struct push_back push)
{
    const struct spring *spring = &problem->spring;
    return (struct line){spring->stiffness * problem->deflection + spring->bias + push.value -
                             push.slope * problem->dt * w,
                         spring->stiffness * problem->dt + push.slope * problem->dt};
}

/* For a rising h: if y passes its limit at the root of h + y, it sits on that limit at the root. */
VECTOR_FUNCTION vector root_with_damper(struct line rest, struct line damper, vector limit,
                                        mask lanes)
{
    vector w = -(rest.at_zero + damper.at_zero) / (rest.slope + damper.slope);
    vector force = line_at(damper, w);
    mask limited = lanes & ~(abs_of(force) <= limit);
    if (rarely_any(limited))
        w = choose(limited, -(rest.at_zero + with_sign_of(limit, force)) / rest.slope, w);
    return w;
}

VECTOR_FUNCTION vector root_of_lines(const struct step_problem *problem, struct line inertia,
                                     struct line damper, struct line spring, mask lanes)
{
    struct line both = {inertia.at_zero + spring.at_zero, inertia.slope + spring.slope};
    vector w = root_with_damper(both, damper, problem->damper.limit, lanes);
    vector force = line_at(spring, w);
    mask limited = lanes & ~(abs_of(force) <= problem->spring.limit);
    if (rarely_any(limited)) {
        inertia.at_zero += with_sign_of(problem->spring.limit, force);
        w = choose(limited, root_with_damper(inertia, damper, problem->damper.limit, limited), w);
    }
    return w;
}

/*
 * Newton's method inside a bracket. With straight lines its first step is the answer.
 * `spring` NULL means the true, kinked spring at the end of the tick.
 * The lanes that are not `open` give their velocity.
 */
VECTOR_FUNCTION vector find_root(const struct step_problem *problem, vector theta,
                                 struct line damper, const struct line *spring, mask open)
{
    vector rate = problem->mass / (theta * problem->dt), w = problem->velocity;
    struct line inertia = {-rate * problem->velocity - problem->force, rate};
    struct span bracket = ENDLESS_SPAN;

    for (int i = 0; i < MAX_ITERATIONS; i++) {
        struct line pull =
            spring ? *spring : spring_at_end(problem, w, push_back_at_end(problem, w));
        vector last = w;
        w = choose(open, root_of_lines(problem, inertia, damper, pull, open), w);
        open &= ~(abs_of(w - last) <= CONVERGED * abs_of(w));
        if (spring)
            open &= problem->bank->damper_curves;
        if (!any(open))
            break;

        /* The tangents meet the true forces at `last`, so the root lies on w's side. */
        mask rising = w > last;
        bracket =
            (struct span){choose(rising, last, bracket.min), choose(rising, bracket.max, last)};
        mask astray = ~((w > bracket.min) & (w < bracket.max));
        if (__builtin_expect(i >= PATIENT_ITERATIONS, 0) && i % 2)
            astray |= bracket.max - bracket.min < (double)INFINITY;
        if (rarely_any(open & astray))
            w = choose(open & astray, (bracket.min + bracket.max) / 2, w);
        damper = damper_tangent(&problem->damper, read_velocity_tables(problem->bank, w), w);
    }
    return w;
}

RARE_FUNCTION vector find_root_across_kink(const struct step_problem *problem, vector theta,
                                           struct line damper, mask lanes)
{
    return find_root(problem, theta, damper, NULL, lanes);
}

VECTOR_FUNCTION vector solve_with_weight(const struct step_problem *problem, vector theta,
                                         struct line damper, mask lanes)
{
    const struct push_back *first = &problem->push_back;
    vector reach = theta * problem->dt, push_slope = first->slope * reach;
    vector start = spring_at_start(problem), limit = problem->spring.limit;
    struct line spring = {start + push_slope * problem->jog,
                          problem->spring.stiffness * reach + push_slope};
    vector w = find_root(problem, theta, damper, &spring, lanes);

    /* Across a kink the mid-step force pumps energy in; the force at the step's end cannot. */
    struct push_back last = push_back_at_end(problem, w);
    vector end = line_at(spring_at_end(problem, w, last), w);
    mask above = start > limit, below = start < -limit;
    mask other_piece =
        (first->upper_piece != last.upper_piece) | (first->lower_piece != last.lower_piece);
    mask kinked = lanes & ((above ^ (end > limit)) | (below ^ (end < -limit)) |
                           (other_piece & ~(above | below)));
    if (rarely_any(kinked))
        w = choose(kinked, find_root_across_kink(problem, theta, damper, kinked), w);
    return w;
}

RARE_FUNCTION void solve_for_steeper(const struct step_problem *problem, struct line damper,
                                     vector a, mask lanes, struct step_solution *step)
{
    step->theta = choose(lanes, step_weight(a, lanes), step->theta);
    step->mean_velocity =
        choose(lanes, solve_with_weight(problem, step->theta, damper, lanes), step->mean_velocity);
}

/* The other lanes keep their velocity. */
VECTOR_FUNCTION struct step_solution solve_step(const struct step_problem *problem, mask lanes)
{
    vector per_damping = problem->dt / problem->mass;
    struct line damper = damper_tangent(&problem->damper, problem->tables, problem->velocity);
    struct step_solution step;
    step.theta = step_weight(damper.slope * per_damping, lanes);
    step.mean_velocity = solve_with_weight(problem, step.theta, damper, lanes);

    /* A step into much steeper damping would ring with a weight chosen for the shallow part. */
    vector steepest =
        damper_tangent(&problem->damper, read_velocity_tables(problem->bank, step.mean_velocity),
                       step.mean_velocity)
            .slope;
    mask steeper = lanes & (steepest > 2 * damper.slope);
    if (rarely_any(steeper))
        solve_for_steeper(problem, damper, steepest * per_damping, steeper, &step);
    return step;
}
