#include "model/admittance_glide.h"

struct admittance_gains glide_gains(const struct admittance_glide *glide,
                                    const struct admittance_gains *target)
{
    const struct admittance_gains *from = &glide->gains;
    double remaining = glide_remaining(glide);
    return (struct admittance_gains){
        .force_sign = blend(from->force_sign, target->force_sign, remaining),
        .dead_zone = blend(from->dead_zone, target->dead_zone, remaining),
        .feed_forward_gain = blend(from->feed_forward_gain, target->feed_forward_gain, remaining),
        .mass_correction = blend(from->mass_correction, target->mass_correction, remaining),
        .spring_limit = blend(from->spring_limit, target->spring_limit, remaining),
        .damper_limit = blend(from->damper_limit, target->damper_limit, remaining),
        .velocity = {blend(from->velocity.min, target->velocity.min, remaining),
                     blend(from->velocity.max, target->velocity.max, remaining)},
    };
}

struct range glide_velocity_range(struct admittance_glide *glide, struct range limits,
                                  double velocity)
{
    if (glide->unmeasured)
        glide->overspeed =
            (struct range){lesser(velocity - limits.min, 0), greater(velocity - limits.max, 0)};
    /* Speed that has been given up is not handed back. */
    double remaining = glide_remaining(glide);
    return (struct range){
        greater(limits.min + remaining * glide->overspeed.min, lesser(limits.min, velocity)),
        lesser(limits.max + remaining * glide->overspeed.max, greater(limits.max, velocity))};
}

/* A lowered limit glides from the force that it finds, since the old one may have been infinite. */
static double first_limit(double old, double new, double force)
{
    return lesser(old, greater(new, fabs(force)));
}

void admittance_retune(const struct admittance_model *old, const struct admittance_model *new,
                       struct admittance_state *state, const struct admittance_outputs *outputs,
                       int64_t ticks)
{
    if (!state->filters_started)
        return;

    struct admittance_gains from = glide_gains(&state->glide, &old->gains);
    from.spring_limit =
        first_limit(from.spring_limit, new->gains.spring_limit, outputs->spring_force);
    from.damper_limit =
        first_limit(from.damper_limit, new->gains.damper_limit, outputs->damper_force);
    from.velocity.min = greater(from.velocity.min, new->gains.velocity.min);
    from.velocity.max = lesser(from.velocity.max, new->gains.velocity.max);
    state->glide = (struct admittance_glide){
        .ticks = ticks, .ticks_left = ticks, .unmeasured = 1, .gains = from};

    if (old->enable && !new->enable)
        admittance_stop(new, state, ticks);
}
