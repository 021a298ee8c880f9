#include "model/actuator/actuator.h"

#include "base/macros.h"
#include "model/actuator/batch_rounding.h"
#include "model/numeric.h"

/* RK4 is stable on the real axis while |pole * step| stays below this. */
#define REAL_STABILITY_RADIUS 2.785293563405282
/*
 * Of the position. Substeps that move it by less are rounded so coarsely that they come to rest a
 * little short of the demand, and a folded step would not do the same.
 */
#define CREEP 1e-12

void actuator_set_limits(struct actuator_coefficients *coefficients,
                         const struct actuator_params *params)
{
    coefficients->min = params->min_deflection;
    coefficients->max = params->max_deflection;
    coefficients->rate_limit = params->rate_limit;
    coefficients->error_limit =
        params->rate_limit * 2 * params->damping_ratio / params->natural_frequency;
}

struct actuator_coefficients actuator_prepare(const struct actuator_params *params,
                                              double sample_time)
{
    double frequency = params->natural_frequency;
    struct actuator_coefficients c = {
        .stiffness = frequency * frequency,
        .damping = 2 * params->damping_ratio * frequency,
        .substep = sample_time / params->substeps,
        .substeps = params->substeps,
        .shortcut = params->folds_substeps ? SHORTCUT_FOLD : SHORTCUT_SAME_BITS,
    };
    actuator_set_limits(&c, params);
    c.linear = actuator_linear_of(c.stiffness, c.damping, c.substep, c.substeps);
    return c;
}

/* Whether one RK4 step shrinks a mode whose pole times the step is real + i imaginary. */
static bool step_shrinks(double real, double imaginary)
{
    double gain_real = 1, gain_imaginary = 0;
    for (int order = 4; order >= 1; order--) {
        double next_real = 1 + (gain_real * real - gain_imaginary * imaginary) / order;
        gain_imaginary = (gain_real * imaginary + gain_imaginary * real) / order;
        gain_real = next_real;
    }
    return gain_real * gain_real + gain_imaginary * gain_imaginary < 1;
}

/* Every ray into the left half plane leaves the stable region once, at a radius of 2.6 to 3. */
static double underdamped_stability_radius(double damping_ratio)
{
    double sine = sqrt(1 - damping_ratio * damping_ratio);
    double stable = 2, unstable = 3;
    for (int i = 0; i < 52; i++) {
        double radius = (stable + unstable) / 2;
        if (step_shrinks(-damping_ratio * radius, sine * radius))
            stable = radius;
        else
            unstable = radius;
    }
    return stable;
}

double actuator_substeps_needed(const struct actuator_params *params, double sample_time)
{
    double angle = params->natural_frequency * sample_time;
    /* A saturated error leaves the pole -2 zeta wn, which is faster than any overdamped one. */
    double marginal = 2 * params->damping_ratio * angle / REAL_STABILITY_RADIUS;
    if (params->damping_ratio < 1)
        marginal = greater(marginal, angle / underdamped_stability_radius(params->damping_ratio));
    return floor(marginal) + 1;
}

/* The derivative at (x, v), with whatever points out of a limit taken away. */
static inline struct actuator_motion slope(const struct actuator_coefficients *c, double demand,
                                           double x, double v)
{
    double error = clamp(demand - x, -c->error_limit, c->error_limit);
    double dx = v, dv = c->stiffness * error - c->damping * v;
    if ((x >= c->max && v > 0) || (x <= c->min && v < 0))
        dx = 0;
    if ((v >= c->rate_limit && dv > 0) || (v <= -c->rate_limit && dv < 0))
        dv = 0;
    return (struct actuator_motion){dx, dv};
}

ALWAYS_INLINE struct actuator_motion substep(const struct actuator_coefficients *c, double demand,
                                             struct actuator_motion from)
{
    double x = from.position, v = from.velocity;
    double whole = c->substep, half = whole / 2, sixth = whole / 6;
    struct actuator_motion k1, k2, k3, k4;
    k1 = slope(c, demand, x, v);
    k2 = slope(c, demand, x + half * k1.position, v + half * k1.velocity);
    k3 = slope(c, demand, x + half * k2.position, v + half * k2.velocity);
    k4 = slope(c, demand, x + whole * k3.position, v + whole * k3.velocity);
    x += sixth * (k1.position + 2 * k2.position + 2 * k3.position + k4.position);
    v += sixth * (k1.velocity + 2 * k2.velocity + 2 * k3.velocity + k4.velocity);
    if (x > c->max || x < c->min) {
        x = clamp(x, c->min, c->max);
        v = 0;
    }
    return (struct actuator_motion){x, clamp(v, -c->rate_limit, c->rate_limit)};
}

static void finish_sample(const struct actuator_job *job, struct actuator_motion motion)
{
    const struct actuator_coefficients *c = job->coefficients;
    *job->motion = (struct actuator_motion){actuator_in_travel(motion.position, c->min, c->max),
                                            flush_tiny(motion.velocity)};
}

/* `x` is the position less the demand. */
ALWAYS_INLINE bool is_clear(const struct actuator_coefficients *c, double demand, double x,
                            double v)
{
    struct actuator_motion middle = actuator_product(&c->linear.middle, x, v);
    struct actuator_motion spread = actuator_product(&c->linear.spread, fabs(x), fabs(v));
    spread.position += c->linear.rounding.position * fabs(demand);
    spread.velocity += c->linear.rounding.velocity * fabs(demand);
    return middle.position + spread.position < lesser(c->error_limit, c->max - demand) &&
           spread.position - middle.position < lesser(c->error_limit, demand - c->min) &&
           fabs(middle.velocity) + spread.velocity < c->rate_limit;
}

bool actuator_is_clear(const struct actuator_job *job)
{
    const struct actuator_coefficients *c = job->coefficients;
    double demand = actuator_in_travel(job->demand, c->min, c->max);
    return is_clear(c, demand, job->motion->position - demand, job->motion->velocity);
}

bool actuator_try_fold(const struct actuator_job *job)
{
    const struct actuator_coefficients *c = job->coefficients;
    if (c->shortcut != SHORTCUT_FOLD)
        return false;
    struct actuator_motion from = *job->motion;
    double demand = actuator_in_travel(job->demand, c->min, c->max);
    double x = from.position - demand, v = from.velocity, creep = CREEP * from.position;
    if (c->substep * c->substep * (v * v + c->stiffness * x * x) < creep * creep) {
        /* If one substep changes nothing, none does. */
        struct actuator_motion next = substep(c, demand, from);
        return next.position == from.position && next.velocity == from.velocity;
    }
    if (!is_clear(c, demand, x, v))
        return false;
    struct actuator_motion change = actuator_product(&c->linear.change, x, v);
    finish_sample(job,
                  (struct actuator_motion){from.position + change.position, v + change.velocity});
    return true;
}

void actuator_advance(const struct actuator_job *job)
{
    if (actuator_try_fold(job))
        return;
    const struct actuator_coefficients *c = job->coefficients;
    double demand = actuator_in_travel(job->demand, c->min, c->max);
    struct actuator_motion motion = *job->motion;
    for (int i = 0; i < c->substeps; i++)
        motion = substep(c, demand, motion);
    finish_sample(job, motion);
}
