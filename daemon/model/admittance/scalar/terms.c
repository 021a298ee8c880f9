#include "model/admittance/scalar/terms.h"

static struct lookup_piece piece_under(const struct lookup *table, double input)
{
    return lookup_piece_at(table, table->symmetric ? fabs(input) : input);
}

static struct tangent tangent_of(const struct lookup *table, double input)
{
    struct lookup_piece piece = piece_under(table, input);
    bool mirrored = table->symmetric && signbit(input);
    return (struct tangent){piece.y + piece.slope * ((mirrored ? -input : input) - piece.from),
                            mirrored ? -piece.slope : piece.slope};
}

struct tangent scalar_table(const struct admittance_job *job, enum admittance_table which,
                            double input)
{
    const struct lookup *table = &job->model->tables[which];
    if (table->driven)
        return (struct tangent){lookup_at(table, job->tick->drivers[which]), 0};
    return tangent_of(table, input);
}

struct tangent scalar_velocity_coefficient(const struct admittance_job *job, double v)
{
    struct tangent table = scalar_table(job, VELOCITY_COEFFICIENT_TABLE, v);
    return table.value >= VELOCITY_COEFFICIENT_FLOOR
               ? table
               : (struct tangent){VELOCITY_COEFFICIENT_FLOOR, 0};
}

double scalar_filtered_damping(const struct equation *equation, double v)
{
    double input = equation->damper.factor * scalar_table(equation->job, DAMPING_TABLE, v).value;
    return equation->damper.base + equation->damper.share * (input - equation->damper.base);
}

struct tangent scalar_damping(const struct equation *equation, double v)
{
    const __typeof__(equation->damper) *damper = &equation->damper;
    struct tangent V = scalar_velocity_coefficient(equation->job, v);
    struct tangent d = {scalar_filtered_damping(equation, v),
                        damper->share * damper->factor *
                            scalar_table(equation->job, DAMPING_TABLE, v).slope};
    return (struct tangent){greater(damper->extra + damper->scale * (d.value * V.value), 0),
                            damper->scale * (d.slope * V.value + d.value * V.slope)};
}

struct one_end {
    struct tangent force; /* against the distance */
    double piece;
};

/* An end that does not exist is infinitely far away, and pushes nothing. */
static struct one_end push_from_end(const struct lookup *table, double distance)
{
    if (distance == INFINITY)
        return (struct one_end){{0, 0}, 0};
    if (table->driven)
        return (struct one_end){{lookup_at(table, distance), 0}, 0};
    return (struct one_end){tangent_of(table, distance), piece_under(table, distance).from};
}

struct push_back scalar_push_back(const struct admittance_job *job, double x)
{
    const struct lookup *table = &job->model->tables[PUSH_BACK_TABLE];
    if (table->driven)
        x = job->tick->drivers[PUSH_BACK_TABLE];
    struct one_end upper = push_from_end(table, job->model->position.max - x);
    struct one_end lower = push_from_end(table, x - job->model->position.min);
    return (struct push_back){upper.force.value - lower.force.value,
                              -upper.force.slope - lower.force.slope, upper.piece, lower.piece};
}

double scalar_spring_at_start(const struct equation *equation)
{
    return equation->spring.stiffness * equation->deflection + equation->spring.bias +
           scalar_push_back(equation->job, equation->x).value;
}

static double taper(const struct admittance_job *job, double distance)
{
    if (distance == INFINITY && !job->model->tables[TAPER_TABLE].driven)
        return 1;
    return clamp(scalar_table(job, TAPER_TABLE, distance).value, 0, 1);
}

struct range scalar_tapered_velocity(const struct equation *equation, double x)
{
    struct range travel = equation->job->model->position, limits = equation->gains.velocity;
    return (struct range){limits.min * taper(equation->job, x - travel.min),
                          limits.max * taper(equation->job, travel.max - x)};
}
