#include "model/actuator/linear.h"

#include "model/numeric.h"

/* Of a value's size: a hundred times what the most substeps that there can be round it by. */
#define ROUNDING 1e-9

/* One column of the matrices: what becomes of a unit position, or of a unit velocity. */
struct response {
    double stiffness, damping;
    struct actuator_motion start, low, high;
    struct actuator_motion change; /* kept apart from the start, which would round it */
};

static struct actuator_motion moved(struct actuator_motion from, double step,
                                    struct actuator_motion rate)
{
    return (struct actuator_motion){from.position + step * rate.position,
                                    from.velocity + step * rate.velocity};
}

/* Gives the derivative at a stage, and widens the range to hold that stage. */
static struct actuator_motion visit(struct response *response, struct actuator_motion change)
{
    struct actuator_motion at = moved(response->start, 1, change);
    response->low = (struct actuator_motion){lesser(response->low.position, at.position),
                                             lesser(response->low.velocity, at.velocity)};
    response->high = (struct actuator_motion){greater(response->high.position, at.position),
                                              greater(response->high.velocity, at.velocity)};
    return (struct actuator_motion){at.velocity, -response->stiffness * at.position -
                                                     response->damping * at.velocity};
}

static struct response respond(struct response response, double step, int substeps)
{
    response.low = response.high = response.start;
    for (int i = 0; i < substeps; i++) {
        struct actuator_motion k1, k2, k3, k4, from = response.change;
        k1 = visit(&response, from);
        k2 = visit(&response, moved(from, step / 2, k1));
        k3 = visit(&response, moved(from, step / 2, k2));
        k4 = visit(&response, moved(from, step, k3));
        response.change = moved(from, step / 6, moved(moved(moved(k1, 2, k2), 2, k3), 1, k4));
    }
    visit(&response, response.change);
    return response;
}

static struct actuator_motion middle_of(const struct response *response)
{
    return (struct actuator_motion){(response->low.position + response->high.position) / 2,
                                    (response->low.velocity + response->high.velocity) / 2};
}

static double spread_between(double low, double high)
{
    return (high - low) / 2 + ROUNDING * greater(high, -low);
}

static struct actuator_motion spread_of(const struct response *response)
{
    return (struct actuator_motion){
        spread_between(response->low.position, response->high.position),
        spread_between(response->low.velocity, response->high.velocity)};
}

struct actuator_linear actuator_linear_of(double stiffness, double damping, double substep,
                                          int substeps)
{
    struct response position =
        respond((struct response){stiffness, damping, .start = {1, 0}}, substep, substeps);
    struct response velocity =
        respond((struct response){stiffness, damping, .start = {0, 1}}, substep, substeps);
    return (struct actuator_linear){
        .change = {position.change, velocity.change},
        .middle = {middle_of(&position), middle_of(&velocity)},
        .spread = {spread_of(&position), spread_of(&velocity)},
        .rounding = {ROUNDING, ROUNDING * stiffness * substep * substeps},
    };
}
